//! What an agent can do to the page.

use serde_json::{Value, json};

use super::{FallbackPage, Refs};
use crate::{
    browser::{BrowserError, Handle, Script},
    domain::{Code, Invalid, word},
    pages::{PageError, error::Result},
};

const CHOOSE: Script = Script(include_str!("../scripts/choose-by-name.js"));
const IS_CHECKED: Script = Script(include_str!("../scripts/is-checked.js"));
const SCROLL: Script = Script(include_str!("../scripts/scroll-near.js"));
const DEFAULT_PIXELS: i32 = 500;

#[derive(Clone, Copy, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
enum Verb {
    Select,
    Check,
    Click,
    Fill,
    Press,
    Scroll,
}

/// Each target is a ref or a CSS selector.
#[derive(Debug, PartialEq)]
pub enum Action {
    Select { target: String, option: String },
    Check(String),
    Click(String),
    Fill { target: String, text: String },
    Press(String),
    Scroll { target: String, by: (i32, i32) },
}

impl Action {
    pub fn parse(verb: &str, args: &[String]) -> std::result::Result<Self, Invalid> {
        let verb = word("action", verb)?;
        let action = match (verb, args) {
            (Verb::Select, [target, option]) => {
                Some(Self::Select { target: target.clone(), option: option.clone() })
            }
            (Verb::Check, [target]) => Some(Self::Check(target.clone())),
            (Verb::Click, [target]) => Some(Self::Click(target.clone())),
            (Verb::Fill, [target, text]) => Some(Self::Fill { target: target.clone(), text: text.clone() }),
            (Verb::Press, [key]) => {
                Some(Self::Press(if key.trim().is_empty() { key } else { key.trim() }.into()))
            }
            (Verb::Scroll, [first, rest @ ..]) => match distance(args) {
                Some(by) => Some(Self::Scroll { target: ":root".into(), by }),
                None => distance(rest).map(|by| Self::Scroll { target: first.clone(), by }),
            },
            _ => None,
        };
        let example = match verb {
            Verb::Select => r#"["e12", "June 2027"]"#,
            Verb::Check | Verb::Click => r#"["e12"]"#,
            Verb::Fill => r#"["e12", "text"]"#,
            Verb::Press => r#"["Enter"]"#,
            Verb::Scroll => r#"["down", 500], ["e12", "right", 500] or ["e12"]"#,
        };
        action.ok_or_else(|| Invalid(format!("this action takes `args` such as {example}")))
    }
}

/// Of a direction and its pixels, both optional.
fn distance(args: &[String]) -> Option<(i32, i32)> {
    let (direction, pixels) = match args {
        [] => return Some((0, 0)),
        [direction] => (direction, DEFAULT_PIXELS),
        [direction, pixels] => (direction, pixels.trim().trim_end_matches("px").parse::<u16>().ok()?.into()),
        _ => return None,
    };
    match direction.trim().to_lowercase().as_str() {
        "up" => Some((0, -pixels)),
        "down" => Some((0, pixels)),
        "left" => Some((-pixels, 0)),
        "right" => Some((pixels, 0)),
        _ => None,
    }
}

impl FallbackPage {
    pub async fn act(&self, refs: &mut Refs, action: &Action) -> Result<()> {
        self.try_to_act(refs, action).await.map_err(|error| match error {
            PageError::Browser(error @ BrowserError::NotPressable(_)) => {
                PageError::new(Code::Conflict, format!("nothing was done: {error}"))
            }
            PageError::Browser(BrowserError::Stale) => {
                PageError::new(Code::StaleRef, "the element left the page; take a new snapshot")
            }
            other => other,
        })
    }

    async fn try_to_act(&self, refs: &mut Refs, action: &Action) -> Result<()> {
        let tab = &self.visit.tab;
        let unfit = |what: String| Err(BrowserError::NotPressable(what).into());
        match action {
            Action::Click(target) => tab.click(&self.one(refs, target).await?).await?,
            Action::Fill { target, text } => tab.fill(&self.one(refs, target).await?, text).await?,
            Action::Press(key) => tab.press_key(key).await?,
            Action::Scroll { target, by } => {
                tab.run_on::<bool>(&self.one(refs, target).await?, SCROLL, json!(by)).await?;
            }
            Action::Select { target, option } => {
                if let Some(obstacle) =
                    tab.run_on(&self.one(refs, target).await?, CHOOSE, json!(option)).await?
                {
                    return unfit(obstacle);
                }
            }
            Action::Check(target) => {
                let control = self.one(refs, target).await?;
                match tab.run_on(&control, IS_CHECKED, Value::Null).await? {
                    None => return unfit("neither a radio nor a checkbox".into()),
                    Some(false) => tab.click(&control).await?,
                    Some(true) => {}
                }
            }
        }
        Ok(())
    }

    /// An action never picks among several.
    async fn one(&self, refs: &mut Refs, target: &str) -> Result<Handle> {
        match self.elements(refs, target).await?[..] {
            [element] => Ok(self.visit.tab.handle_of(element).await?),
            ref several => {
                let why = format!("{} elements match that selector, where one is needed", several.len());
                Err(PageError::new(Code::InvalidRequest, why))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scroll_may_leave_out_its_element_or_its_distance() {
        let scroll =
            |args: &str| Action::parse(" Scroll", &Vec::from_iter(args.split(' ').map(String::from))).ok();
        let by = |target: &str, x, y| Some(Action::Scroll { target: target.into(), by: (x, y) });
        assert_eq!(scroll("Down"), by(":root", 0, 500));
        assert_eq!(scroll("@e3 left 80px"), by("@e3", -80, 0));
        assert_eq!(scroll("e3"), by("e3", 0, 0));
        assert_eq!(scroll("down far"), None);
    }
}
