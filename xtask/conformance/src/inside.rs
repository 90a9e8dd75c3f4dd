//! What `keel probe inside` must answer.

use anyhow::{Result, bail, ensure};
use serde::Deserialize;
use serde_json::Value;

use super::probe::Expected;

#[derive(Deserialize)]
pub(super) struct Contacts {
    contacts: Vec<Value>,
}

impl Expected for Contacts {
    const PROBE: &str = "inside";

    fn check(&self, answer: &Value) -> Result<()> {
        let Some(found) = answer["contacts"].as_array() else { bail!("no contacts in {answer}") };
        for (index, (found, expected)) in found.iter().zip(&self.contacts).enumerate() {
            ensure!(found == expected, "contact {index} is {found}, not {expected}");
        }
        let (found, expected) = (found.len(), self.contacts.len());
        ensure!(found == expected, "there are {found} contacts, not {expected}");
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::{super::probe, *};

    const CASE: &str = r#"{"id":"a","contacts":[{"step":0},{"step":1}]}"#;

    #[test]
    fn the_probe_is_not_shown_the_contacts() {
        let sent = probe::questions(&probe::parse::<Contacts>(CASE).unwrap()).unwrap();
        assert_eq!(sent, "{\"id\":\"a\"}\n");
    }

    #[test]
    fn only_the_whole_list_in_order_passes() {
        let verdicts = [&[0, 1][..], &[1, 0], &[0], &[0, 1, 1]].map(|steps| {
            let contacts = steps.iter().map(|step| serde_json::json!({"step": step}));
            let answer = serde_json::json!({"id": "a", "contacts": Vec::from_iter(contacts)});
            probe::passes::<Contacts>(CASE, &answer.to_string())
        });
        assert_eq!(verdicts, [true, false, false, false]);
    }
}
