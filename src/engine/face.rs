//! Turns ARKit curves into the avatar's expressions.

use crate::asset::Avatar;
use crate::curve::builtin::curve;
use crate::curve::{CurveId, CurveNames, CurveSet};
use crate::frame::ExpressionWeight;

/// An avatar's own expression names may take this many places in the name table.
const MAX_EXPRESSION_CURVES: usize = 192;

const VISEMES: [CurveId; 5] = [curve!("aa"), curve!("ih"), curve!("ou"), curve!("ee"), curve!("oh")];

/// A weighted sum of curves, of which one range is stretched to run from 0 to 1.
struct Rule {
    expression: CurveId,
    terms: &'static [(CurveId, f32)],
    range: [f32; 2],
}

/// The lower ends clear the values of a resting face.
const RULES: [Rule; 7] = [
    Rule { expression: curve!("aa"), terms: &[(curve!("jawOpen"), 1.0)], range: [0.075, 0.5] },
    Rule {
        expression: curve!("ih"),
        terms: &[(curve!("mouthStretchLeft"), 0.5), (curve!("mouthStretchRight"), 0.5)],
        range: [0.3, 0.9],
    },
    Rule { expression: curve!("ou"), terms: &[(curve!("mouthPucker"), 1.0)], range: [0.3, 0.85] },
    Rule {
        expression: curve!("ee"),
        terms: &[(curve!("mouthLowerDownLeft"), 0.5), (curve!("mouthLowerDownRight"), 0.5)],
        range: [0.35, 1.0],
    },
    Rule { expression: curve!("oh"), terms: &[(curve!("mouthFunnel"), 1.0)], range: [0.28, 0.8] },
    Rule { expression: curve!("blinkLeft"), terms: &[(curve!("eyeBlinkLeft"), 1.0)], range: [0.2, 0.8] },
    Rule { expression: curve!("blinkRight"), terms: &[(curve!("eyeBlinkRight"), 1.0)], range: [0.2, 0.8] },
];

pub(crate) struct FaceRig {
    expressions: Vec<ExpressionWeight>,
    can_wink: bool,
    mapped: CurveSet,
}

impl FaceRig {
    pub fn new(avatar: &Avatar, names: &CurveNames) -> Self {
        let weight = |(place, expression): (usize, &crate::asset::Expression)| ExpressionWeight {
            name: expression.name.as_str().into(),
            curve: (place < MAX_EXPRESSION_CURVES).then(|| names.declare(&expression.name).ok()).flatten(),
            weight: 0.0,
            input: 0.0,
        };
        let expressions: Vec<_> = avatar.expressions.iter().enumerate().map(weight).collect();
        let has = |id| expressions.iter().any(|expression| expression.curve == Some(id));
        Self {
            can_wink: has(curve!("blinkLeft")) && has(curve!("blinkRight")),
            expressions,
            mapped: CurveSet::default(),
        }
    }

    pub(super) fn at_rest(&self) -> Vec<ExpressionWeight> {
        self.expressions.clone()
    }

    pub(super) fn apply(
        &mut self,
        curves: &CurveSet,
        expressions: &mut [ExpressionWeight],
        _bones: &mut crate::skeleton::SkeletonPose,
    ) {
        let mapped = &mut self.mapped;
        for Rule { expression, terms, range: [low, high] } in RULES {
            let sum: f32 = terms.iter().map(|&(id, gain)| gain * curves.value(id)).sum();
            mapped.set(expression, ((sum - low) / (high - low)).clamp(0.0, 1.0));
        }
        let mouth = VISEMES.iter().map(|&id| mapped.value(id)).sum::<f32>().max(1.0);
        VISEMES.into_iter().for_each(|id| mapped.set(id, mapped.value(id) / mouth));
        if !self.can_wink {
            mapped.set(curve!("blink"), mapped.value(curve!("blinkLeft")).min(mapped.value(curve!("blinkRight"))));
        }
        for expression in expressions {
            expression.weight = expression.curve.map_or(0.0, |id| mapped.value(id).max(curves.value(id)).min(1.0));
            expression.input = expression.weight;
        }
    }
}
