//! A model's joint constraints.

use crate::error::Result;
use crate::model::asset::Asset;
use crate::model::prepared::Model;
use crate::pose::{JointConstraint, in_solving_order};

impl Model {
    /// The constraints, in the order in which they are solved.
    pub fn constraints(&self) -> &[JointConstraint] {
        &self.asset().drivers.constraints
    }

    /// This model with these constraints in place of its own. They hold in every instance, after clips and IK. A joint may
    /// have one, and they must not depend on one another in a circle.
    pub fn with_constraints(&self, constraints: &[JointConstraint]) -> Result<Self> {
        let mut asset = self.asset().clone();
        asset.set_constraints(constraints)?;
        Ok(self.with_same_rig(asset))
    }
}

impl Asset {
    pub(crate) fn set_constraints(&mut self, constraints: &[JointConstraint]) -> Result<()> {
        self.drivers.constraints = in_solving_order(constraints, &self.skeleton)?;
        Ok(())
    }
}
