//! An experiment as the input of the analysis and of the router.

use super::{Attempt, Measure, Results};
use crate::engine::Result;
use crate::engine::ability::analysis::{Observation, Observations};
use crate::engine::ability::router::{self, Evidence, Trial};
use crate::engine::ability::subject::Subject;
use crate::engine::error::refuse;

impl Results {
    /// A row for each arm and subject with an attempt, under the subject's [label](Self::labels).
    pub fn observations(&self, measure: Measure) -> Result<Observations> {
        self.require_fair()?;
        let (labels, mut rows) = (self.labels(), Vec::new());
        for (at, arm) in self.arms.iter().enumerate() {
            let tried = (0..labels.len()).filter(|&subject| self.done(at, Some(subject)).next().is_some());
            rows.extend(tried.map(|subject| Observation {
                subject: labels[subject].clone(),
                model: Some(arm.name.clone()),
                outcome: self.measure(measure, at, subject),
                values: self.subjects[subject].values(),
            }));
        }
        Ok(Observations { metrics: Subject::metric_names(), rows })
    }

    /// Its models are the arms.
    pub fn evidence(&self) -> Result<Evidence> {
        self.require_fair()?;
        let is_priced = self.is_priced();
        let trial = |attempt: &Attempt| Trial {
            success: attempt.succeeded(),
            coverage: attempt.kept().and_then(|pass| pass.coverage()).unwrap_or(0.0),
            // At the arm's present price, so that pooled runs compare.
            cost: attempt.sum(|pass| match self.arms[attempt.arm].contender.price.filter(|_| is_priced) {
                Some(price) => price.of(pass.input_tokens, pass.output_tokens),
                None => pass.seconds,
            }),
        };
        let subject = |(at, name): (usize, String)| router::Subject {
            name,
            values: self.subjects[at].values(),
            trials: (0..self.arms.len()).map(|arm| self.done(arm, Some(at)).map(trial).collect()).collect(),
        };
        Ok(Evidence {
            metrics: Subject::metric_names(),
            models: self.arms.iter().map(|arm| arm.name.clone()).collect(),
            subjects: self.labels().into_iter().enumerate().map(subject).collect(),
            cost_unit: if is_priced { "price" } else { "seconds" }.into(),
        })
    }

    fn require_fair(&self) -> Result<()> {
        if self.is_routed {
            refuse!(
                "a routing run stops at its first good suite, so nothing can be learnt from it; name an experiment"
            );
        }
        Ok(())
    }
}
