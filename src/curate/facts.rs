//! What the syntax says of a function, and whether that admits it as a question.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use crate::benchset::Admission;
use crate::exec::Observations;
use crate::mutate::{self, Operators};
use crate::source::{Function, Kind, LogCalls, Node, Source, Span};

/// Globals that give the same result every time, so that no test has to mock them.
const PURE: [&str; 26] = [
    "assert",
    "bit",
    "bit32",
    "error",
    "getmetatable",
    "ipairs",
    "math",
    "next",
    "pairs",
    "pcall",
    "print",
    "rawequal",
    "rawget",
    "rawlen",
    "rawset",
    "require",
    "select",
    "setmetatable",
    "string",
    "table",
    "tonumber",
    "tostring",
    "type",
    "unpack",
    "utf8",
    "xpcall",
];
/// What reaches outside Lua or changes how it runs, which a mock rarely stands in for.
const HARD_TO_MOCK: [&str; 10] =
    ["io.", "os.execute", "os.exit", "os.remove", "coroutine.", "debug.", "ffi", "socket", "load", "dofile"];

pub(crate) struct Facts {
    pub lines: usize,
    /// Conditions of `if` and `elseif`, and loops.
    pub branches: usize,
    /// By operator.
    pub sites: BTreeMap<&'static str, usize>,
    /// Modules and globals that the function itself names.
    pub dependencies: BTreeSet<String>,
    /// What it writes to or calls for effect, outside its own locals.
    pub effects: BTreeSet<String>,
    pub exported: bool,
    /// Commits to it in the last year, if that was looked up.
    pub changes: Option<usize>,
}

/// The top-level locals that other files can reach, by the spans of their declarations.
pub(super) struct Exports(HashSet<Span>);

impl Exports {
    pub(super) fn of(source: &Source) -> Self {
        let mut exports = Self(HashSet::new());
        // A module is returned after it is filled, so the statements are read from the last.
        for statement in source.root().children().collect::<Vec<_>>().into_iter().rev() {
            if exports.reaches_out(statement) {
                let handed_on = statement.descendants().filter(|node| node.function() == source.root());
                exports.0.extend(handed_on.filter_map(Node::declaration).map(Node::span));
            }
            // A table that comes from a call or from a global, as from a registry of modules, is known elsewhere too.
            let is_shared = |name: &Node| {
                name.kind() == Kind::Declaration
                    && name.initial_value().is_some_and(|value| value.base().kind() == Kind::Name(None))
            };
            exports.0.extend(statement.children().filter(is_shared).map(Node::span));
        }
        exports
    }

    fn reaches_out(&self, statement: Node) -> bool {
        match statement.kind() {
            Kind::Return => statement.function() == statement.source.root(),
            Kind::Local | Kind::LocalFunction => statement.children().any(|name| self.0.contains(&name.span())),
            Kind::Assign(_) | Kind::FunctionStatement => {
                statement.first().base().declaration().is_none_or(|name| self.0.contains(&name.span()))
            }
            _ => false,
        }
    }
}

impl Facts {
    pub(super) fn of(source: &Source, function: &Function, log_calls: &LogCalls, exports: &Exports) -> Self {
        let own = function.node(source);
        let (sites, dependencies, effects) = Default::default();
        let exported =
            own.ancestors().find(|node| node.is_statement()).is_some_and(|statement| exports.reaches_out(statement));
        let mut facts = Self {
            lines: function.lines.clone().count(),
            branches: 0,
            sites,
            dependencies,
            effects,
            exported,
            changes: None,
        };
        for site in mutate::sites(source, Some(function), log_calls, &Operators::default(), &Observations::default()) {
            *facts.sites.entry(site.operator.name).or_default() += 1;
        }
        for node in own.descendants() {
            match node.kind() {
                Kind::If => facts.branches += node.children().count() / 2,
                Kind::While | Kind::Repeat | Kind::For => facts.branches += 1,
                Kind::Name(_) => facts.dependencies.extend(dependency(node)),
                Kind::Assign(_) => facts.effects.extend(node.targets().filter_map(|target| written(target, own))),
                Kind::CallStatement if !log_calls.matches(node) => facts.effects.extend(called(node.first(), own)),
                _ => {}
            }
        }
        facts
    }

    pub(crate) fn site_count(&self) -> usize {
        self.sites.values().sum()
    }

    /// Why it is not admitted.
    pub(super) fn misses(&self, limits: &Admission) -> Vec<String> {
        let under = [
            ("lines", self.lines, limits.min_lines),
            ("branches", self.branches, limits.min_branches),
            ("sites", self.site_count(), limits.min_sites),
        ];
        let under = under
            .into_iter()
            .filter(|(_, found, least)| found < least)
            .map(|(name, found, least)| format!("{name}: {found} is under min_{name} {least}"));
        under
            .chain(
                (self.lines > limits.max_lines)
                    .then(|| format!("lines: {} is over max_lines {}", self.lines, limits.max_lines)),
            )
            .collect()
    }

    /// What the proxies have against it.
    pub(super) fn doubts(&self, limits: &Admission) -> Vec<String> {
        let is_hard = |name: &&String| {
            HARD_TO_MOCK.iter().any(|hard| name == hard || hard.ends_with('.') && name.starts_with(hard))
        };
        let (many, most) = (self.dependencies.len(), limits.max_dependencies);
        let hard = self.dependencies.iter().filter(is_hard).map(|name| format!("{name} is hard to mock"));
        let unstable = self.changes.filter(|&changes| changes > limits.max_changes);
        hard.chain((many > most).then(|| format!("{many} dependencies is over max_dependencies {most}")))
            .chain(
                unstable
                    .map(|changes| format!("{changes} changes in a year is over max_changes {}", limits.max_changes)),
            )
            .collect()
    }
}

pub(super) fn required(value: Node) -> Option<String> {
    let call =
        Some(value.base().parent()).filter(|call| call.kind() == Kind::Call && call.first().text() == b"require")?;
    Some(String::from_utf8_lossy(call.last().string()?).into_owned())
}

fn dependency(name: Node) -> Option<String> {
    if let Some(declaration) = name.declaration() {
        return required(declaration.initial_value()?);
    }
    let (global, field) =
        (name.path(), if let Kind::Field(_) = name.parent().kind() { name.parent() } else { name }.path());
    match &*global {
        "require" => required(name),
        "os" | "io" | "coroutine" | "debug" => Some(field),
        _ if field == "math.random" => Some(field),
        _ => (!PURE.contains(&&*global)).then_some(global),
    }
}

fn written(target: Node, function: Node) -> Option<String> {
    let base = target.base();
    let is_private = base.declaration().is_some_and(|declared| {
        let is_fresh = declared.initial_value().is_some_and(|value| value.kind() == Kind::Table);
        function.span().holds(declared.span()) && (base == target || is_fresh)
    });
    (!is_private).then(|| format!("writes {}", base.path()))
}

fn called(call: Node, function: Node) -> Option<String> {
    match call.first().path() {
        name if name.starts_with("table.") => {
            let list = call.children().nth(1)?;
            let is_fresh = list
                .declaration()
                .filter(|declared| function.span().holds(declared.span()))
                .and_then(Node::initial_value);
            is_fresh.is_none_or(|value| value.kind() != Kind::Table).then(|| format!("writes {}", list.base().path()))
        }
        name => (!PURE.contains(&&*name)).then(|| format!("calls {name}")),
    }
}
