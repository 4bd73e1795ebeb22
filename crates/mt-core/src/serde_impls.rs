//! Probabilities as serde writes them: a number, or `{"ln": x}` below the range of `f64`. A family
//! is a list of those, with null for a missing one.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{PValues, Prob};

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Written {
    Plain(f64),
    Tiny { ln: f64 },
}

impl Serialize for Prob {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if !serializer.is_human_readable() {
            return serializer.serialize_f64(self.0);
        }
        let written =
            if self.0 < 0.0 { Written::Tiny { ln: self.0 } } else { Written::Plain(self.0) };
        written.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Prob {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let prob = if deserializer.is_human_readable() {
            match Written::deserialize(deserializer)? {
                Written::Plain(p) => Self::new(p),
                Written::Tiny { ln } => Self::from_ln(ln),
            }
        } else {
            // Binary formats cannot tell the two forms apart, and get the representation itself.
            let code = f64::deserialize(deserializer)?;
            Self::new(code).or_else(|| Self::from_ln(code))
        };
        prob.ok_or_else(|| D::Error::custom("a probability must lie in [0, 1]"))
    }
}

impl Serialize for PValues<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

impl<'de> Deserialize<'de> for PValues<'static> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Vec::<Option<Prob>>::deserialize(deserializer)?.into_iter().collect())
    }
}
