#!/bin/sh
# Lints your tests and runs them on the code as it was given to you. evalsuite does that outside this workspace.
mailbox=MAILBOX
letter=$(mktemp "$mailbox/XXXXXXXX") && mv "$letter" "$letter.ask" || exit 3
until [ -e "$letter.reply" ]; do
  [ -d "$mailbox" ] || exit 3
  sleep 0.05
done
tail -n +2 "$letter.reply"
exit "$(head -n 1 "$letter.reply")"
