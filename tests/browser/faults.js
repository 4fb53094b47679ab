// Gives what is wrong with the open page's layout and links.
const faults = [];
const all = (selector) => [...document.querySelectorAll(selector)];
const shown = (selector) => all(selector).filter((one) => one.getClientRects().length);
const box = (one) => one.getBoundingClientRect();

for (const one of shown("td, .rate, .chart > span, .card, .line, h1, p")) {
  if (box(one).right > document.documentElement.clientWidth + 1) faults.push(`out of sight: ${one.textContent}`);
}
for (const axis of all(".axis")) {
  const labels = [...axis.children].filter((one) => one.getClientRects().length);
  labels.slice(1).forEach((label, index) => {
    if (box(label).left < box(labels[index]).right) faults.push(`labels collide: ${label.textContent}`);
  });
}
for (const rate of shown(".rate")) {
  if (box(rate).bottom > box(rate.parentElement).bottom) faults.push(`in the next row: ${rate.textContent}`);
}
for (const link of all("a")) {
  if (!document.getElementById(link.hash.slice(1))) faults.push(`no target: ${link.hash}`);
}
return faults;
