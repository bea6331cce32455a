//! Scripts: Lua inside the program, and external ones that speak the stock clients' line protocol.

pub mod external;

pub use external::Programs;

pub struct Scripts {
    pub programs: Programs,
}

impl Scripts {
    pub fn new(programs: Programs) -> Self {
        Self { programs }
    }
}
