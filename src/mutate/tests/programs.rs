//! Random Lua programs.

/// A file with a function `g`, made of random statements in a random layout.
pub(super) fn random(seed: u64) -> String {
    let heads = ["function g(a)", "function t:g(a, self)", "function t:g(a)", "local function g(a, b)"];
    let head = heads[seed as usize % heads.len()];
    Programs(fastrand::Rng::with_seed(seed)).fill(&format!("local up, dep {head}_B B B end"), 3)
}

struct Programs(fastrand::Rng);

impl Programs {
    /// Fills each `E` with an expression, `B` with a block and `_` with some layout.
    fn fill(&mut self, template: &str, depth: u8) -> String {
        let piece = |c| match c {
            'E' => self.expression(depth),
            'B' => (0..self.0.u8(..3).min(depth)).map(|_| self.statement(depth - 1) + " ").collect(),
            '_' => self.0.choice(["", "", " ", "\n", "\r\n", "\r", " --[[\n]]", " --x\n"]).unwrap().to_owned(),
            c => c.to_string(),
        };
        template.chars().map(piece).collect()
    }

    fn expression(&mut self, depth: u8) -> String {
        let leaves =
            ["a", "up", "t.x", "f()", "1", "0.5", "true", "{}", "'s'", "-a", "a.id", "a.x", "b", "'name'", "dep.y"];
        let inner = [
            "E_+_E",
            "E_- E",
            "E_*_E",
            "E_^_E",
            "E_%_E",
            "E .. E",
            "E_<_E",
            "E_==_E",
            "E _or E",
            "E _and E",
            "not _E",
            "(_E_)",
            "f(E,_E)",
            "t[E] or 0",
            "function() B end",
        ];
        let template = if depth == 0 { self.0.choice(leaves) } else { self.0.choice(inner) };
        let depth = self.0.u8(..depth.max(1));
        self.fill(template.unwrap(), depth)
    }

    fn statement(&mut self, depth: u8) -> String {
        let templates = [
            "t.x_=_E",
            "up = E",
            "f(E)",
            "a = E;_(f)(E)",
            "local a, b = E",
            "if E then _B return E end",
            "if E then B else B end",
            "while E do _B if a then break end _end",
            "for i = 1, E do B end",
            "repeat B until E",
            "if a.x then return _nil,_E end",
            "if dep.y or E then error(E) end",
            "a.x_= true dep.send(a.id,_{ n = E })",
            "local b = a + E",
            "log.info(E)",
            "self.n = b",
            "if a.y then a.z_=_E end",
            "for k, b in pairs(E) do if E then B end_ end",
            "if E then return { n = E } end",
            "for k in f() do if k then goto on end local z = E ::on:: end",
        ];
        let known = templates.len() - usize::from(cfg!(feature = "lua51"));
        let template = templates[self.0.usize(..known)];
        self.fill(template, depth)
    }
}
