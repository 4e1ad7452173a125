//! Fuzzy sets on a numeric feature, and how true, indeterminate and false a condition is.

/// A trapezoid. A side without an edge is open.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Set {
    pub feature: usize,
    pub name: String,
    pub rise: Option<Edge>,
    pub fall: Option<Edge>,
}

/// The stretch over which one set gives way to the next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Edge {
    pub start: f32,
    pub end: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Triple {
    pub truth: f32,
    pub indeterminacy: f32,
    pub falsity: f32,
}

impl Set {
    pub(super) fn membership(&self, value: f32) -> f32 {
        let risen =
            self.rise.map_or(1.0, |edge| if value >= edge.end { 1.0 } else { edge.crossed(value) });
        let fallen = self.fall.map_or(0.0, |edge| edge.crossed(value));
        risen.min(1.0 - fallen)
    }
}

impl Edge {
    pub(super) fn middle(self) -> f64 {
        f64::midpoint(self.start.into(), self.end.into())
    }

    fn crossed(self, value: f32) -> f32 {
        if value <= self.start {
            0.0
        } else if value >= self.end {
            1.0
        } else {
            let start = f64::from(self.start);
            ((f64::from(value) - start) / (f64::from(self.end) - start)) as f32
        }
    }
}

impl Triple {
    pub(super) const TRUE: Self = Self { truth: 1.0, indeterminacy: 0.0, falsity: 0.0 };
    const UNKNOWN: Self = Self { truth: 0.0, indeterminacy: 1.0, falsity: 0.0 };

    /// The share of an edge over which a set keeps some truth. Being under 1, it leaves a stretch
    /// where truth has begun to fall and the rival set has no claim yet.
    const REACH: f32 = 0.75;

    /// `None` is the membership of a missing value.
    pub(super) fn of(membership: Option<f32>) -> Self {
        let Some(membership) = membership else { return Self::UNKNOWN };
        let truth = (1.0 - (1.0 - membership) / Self::REACH).max(0.0);
        let falsity = (1.0 - membership / Self::REACH).max(0.0);
        Self { truth, indeterminacy: 1.0 - (truth - falsity).abs(), falsity }
    }

    pub(super) fn and(self, other: Self) -> Self {
        Self {
            truth: self.truth.min(other.truth),
            indeterminacy: self.indeterminacy.max(other.indeterminacy),
            falsity: self.falsity.max(other.falsity),
        }
    }

    /// Truth's share of truth and falsity.
    pub(super) fn support(self) -> f32 {
        if self.truth > 0.0 { self.truth / (self.truth + self.falsity) } else { 0.0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_trapezoid_rises_holds_and_falls() {
        let rise = Some(Edge { start: 0.0, end: 2.0 });
        let fall = Some(Edge { start: 4.0, end: 8.0 });
        let set = Set { feature: 0, name: "medium".into(), rise, fall };
        let values = [f32::NEG_INFINITY, 1.0, 3.0, 7.0, f32::INFINITY];
        assert_eq!(values.map(|value| set.membership(value)), [0.0, 0.5, 1.0, 0.25, 0.0]);
    }

    #[test]
    fn falsity_is_not_the_complement_of_truth() {
        let near = Triple::of(Some(0.8));
        assert!(near.truth < 0.8 && near.falsity == 0.0);
        let between = Triple::of(Some(0.5));
        assert_eq!((between.truth, between.indeterminacy), (between.falsity, 1.0));
        assert_eq!(Triple::of(Some(1.0)), Triple::TRUE);
    }
}
