use seed_protocol::{Answer, Error, Request, Result, draft7_schema};
use seed_settings::Settings;

use crate::{Success, terminal};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    name: Name,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Name {
    Request,
    Response,
    Error,
    #[value(alias = "config")]
    Settings,
    Skill,
    Workflow,
    Verify,
}

pub(crate) fn execute(arguments: &Arguments) -> Result<Success> {
    let schema = match arguments.name {
        Name::Request => draft7_schema::<Request>(),
        Name::Response => draft7_schema::<Answer>(),
        Name::Error => draft7_schema::<Error>(),
        Name::Settings => draft7_schema::<Settings>(),
        Name::Skill => draft7_schema::<seed_skills::Skill>(),
        Name::Workflow => draft7_schema::<seed_skills::Workflow>(),
        Name::Verify => draft7_schema::<crate::verify::Report>(),
    };
    terminal::print(&format!("{schema:#}\n")).map(|()| true)
}
