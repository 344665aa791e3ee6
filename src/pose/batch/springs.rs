//! The springs job: the Verlet steps of `VRMC_springBone`. Lanes with one rig step together, and a query takes a lane for itself.

use super::lane_pose::LanePose;
use super::lanes::{
    LANES, Lanes, lanes_to_rows, load_lanes, load_matrix, pairs_to_lanes, store_lanes, store_matrix,
};
use crate::anim::real::{Real, Turn, multiply};
use crate::anim::{Pose, Target, unit_rotation};
use crate::pose::algebra::{Affine, Rows, Vector, no_turn, shortest_arc, turn_if_above};
use crate::pose::recipe::PoseSource;
use crate::pose::rig::Rig;
use crate::pose::springs::chain::{PlacedCollider, Solid};
use crate::pose::springs::spring_rig::{Parent, Spring, SpringGroup, SpringRig};
use crate::pose::springs::springs::{Asker, Passage, STEP_SECONDS};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x4, f32x8};
use glam::Vec4;
use std::cell::RefCell;
use std::sync::Arc;

/// Working memory, for one group of springs at a time.
#[derive(Default)]
pub(super) struct Swinger {
    /// The state of each lane, as [`SpringRig::row_count`] describes it.
    rows: [Vec<[f32; 4]>; LANES],
    /// In model space.
    carriers: Vec<Rows<Lanes>>,
    anchors: Vec<Anchor>,
    links: Vec<LinkState>,
    colliders: Vec<LaneCollider>,
}

/// Each is in the present model space.
#[derive(Clone, Copy, Default)]
struct Anchor {
    earlier: Rows<Lanes>,
    latest: Rows<Lanes>,
    at_step: Rows<Lanes>,
}

#[derive(Clone, Copy, Default)]
struct LinkState {
    /// As the animation has it.
    local: Rows<Lanes>,
    in_model: Rows<Lanes>,
    /// What the latest step has added to its rotation.
    swing: [Lanes; 4],
    /// Where its tail is, and where it was one step before.
    tail: [Lanes; 3],
    previous: [Lanes; 3],
}

#[derive(Clone, Copy, Default)]
struct LaneCollider {
    point: [Lanes; 3],
    direction: [Lanes; 3],
    /// One over the square of a capsule's length.
    per_length: Lanes,
}

/// One step of all lanes.
#[derive(Clone, Copy)]
struct Step<T> {
    /// How far the anchors are from the earlier moment to the latest.
    progress: T,
    /// 1 for a whole step. A partial one shows the way to the next, and leaves the tails as they are.
    share: T,
    /// Both are 1 or 0.
    is_whole: T,
    is_taken: T,
    /// Takes pulls from the world to model space, and has the wind there as its translation.
    forces: Affine<T>,
}

/// Adds the swing of one instance's springs to its pose.
pub(in crate::pose) fn swing_alone(rig: &Rig, source: PoseSource, pose: &mut Pose) {
    thread_local! {
        static SCRATCH: RefCell<(Swinger, LanePose)> = RefCell::default();
    }
    let Some(springs) = springs_of(rig, source) else { return };
    SCRATCH.with_borrow_mut(|(swinger, lanes)| {
        lanes.resize(rig.skeleton);
        let turned = || springs.groups.iter().flat_map(|group| &group.links).map(|link| link.joint);
        let carriers = springs.groups.iter().flat_map(|group| &group.carriers).map(|carrier| carrier.joint);
        for joint in carriers.chain(turned()) {
            lanes.fill_joint(joint, &pose.joints[joint.index()]);
        }
        swinger.swing(rig, &[source], lanes, Asker::Query);
        for joint in turned() {
            let rotation = lanes.property(Target::Rotation(joint)).map(|number| number.0[0]);
            pose.joints[joint.index()].rotation = unit_rotation(Vec4::from(rotation));
        }
    });
}

fn springs_of<'a>(rig: &Rig<'a>, source: PoseSource<'a>) -> Option<&'a Arc<SpringRig>> {
    let controls = source.recipe.controls();
    let springs = controls.springs.as_ref().filter(|_| controls.needs_drivers())?;
    Some(springs.rig(rig))
}

impl Swinger {
    /// Steps the springs of each source up to its time, and adds their swing to its lane.
    pub fn swing(&mut self, rig: &Rig, sources: &[PoseSource], pose: &mut LanePose, asker: Asker) {
        let mut waiting: [_; LANES] = std::array::from_fn(|lane| springs_of(rig, *sources.get(lane)?));
        while let Some(&springs) = waiting.iter().flatten().next() {
            let mut passages = [Passage::NONE; LANES];
            let mut members = [None; LANES];
            for (lane, rows) in self.rows.iter_mut().enumerate() {
                rows.resize(springs.row_count, [0.0; 4]);
                if waiting[lane].take_if(|own| Arc::ptr_eq(own, springs)).is_some()
                    && let Some(member) = &sources[lane].recipe.controls().springs
                {
                    passages[lane] = member.begin(springs, sources[lane].world, rows);
                    members[lane] = Some(member);
                }
            }

            let mut first_row = 0;
            for group in &springs.groups {
                dispatch!(Level::new(), simd => self.swing_group(simd, group, first_row, &passages, pose));
                first_row += group.row_count();
            }
            for (member, rows) in members.iter().zip(&self.rows) {
                member.inspect(|member| member.finish(rows, asker));
            }
        }
    }

    #[inline(always)]
    fn swing_group<S: Simd>(
        &mut self,
        simd: S,
        group: &SpringGroup,
        first_row: usize,
        passages: &[Passage; LANES],
        pose: &mut LanePose,
    ) {
        let zero = Lanes::ZERO.load(simd);
        self.read_pose(simd, group, pose);
        self.carry_over(simd, group, first_row, passages);

        let forces = Affine::gathered(zero, |lane| &passages[lane].forces);
        for step in 1..=passages.iter().map(|passage| passage.step_count).max().unwrap_or(0) {
            let is_whole = zero.gathered(|lane| f32::from(step <= passages[lane].whole_steps));
            let step = Step {
                progress: is_whole.if_above(
                    zero,
                    zero.gathered(|lane| passages[lane].progress(step)),
                    zero + 1.0,
                ),
                share: is_whole.if_above(zero, is_whole, zero.gathered(|lane| passages[lane].remainder)),
                is_whole,
                is_taken: zero.gathered(|lane| f32::from(step <= passages[lane].step_count)),
                forces,
            };
            self.place(simd, group, step.progress);
            self.step(simd, group, step);
        }

        let is_member = zero.gathered(|lane| passages[lane].step_count as f32);
        let mut row = first_row;
        for anchor in &self.anchors {
            for numbers in &anchor.latest {
                scatter(&mut self.rows, &mut row, load_lanes(simd, numbers));
            }
        }
        for (link, state) in group.links.iter().zip(&self.links) {
            scatter(&mut self.rows, &mut row, Vector(load_lanes(simd, &state.tail)).with(zero));
            scatter(&mut self.rows, &mut row, Vector(load_lanes(simd, &state.previous)).with(zero));
            let rotation = pose.write(Target::Rotation(link.joint));
            let animated = load_lanes(simd, rotation);
            store_lanes(
                turn_if_above(multiply(animated, load_lanes(simd, &state.swing)), is_member, zero, animated),
                rotation,
            );
        }
    }

    #[inline(always)]
    fn read_pose<S: Simd>(&mut self, simd: S, group: &SpringGroup, pose: &LanePose) {
        let zero = Lanes::ZERO.load(simd);
        self.carriers.resize(group.carriers.len(), Rows::default());
        for (index, carrier) in group.carriers.iter().enumerate() {
            let mut in_model = pose.unnormalized(simd, carrier.joint).to_affine();
            if let Some(parent) = carrier.parent {
                in_model = load_matrix(simd, &self.carriers[parent]) * in_model;
            }
            store_matrix(in_model, &mut self.carriers[index]);
        }
        self.anchors.resize(group.anchors.len(), Anchor::default());
        for (anchor, carrier) in self.anchors.iter_mut().zip(&group.anchors) {
            match *carrier {
                Some(carrier) => anchor.latest = self.carriers[carrier],
                None => store_matrix(Affine::identity(zero), &mut anchor.latest),
            }
        }
        self.links.resize(group.links.len(), LinkState::default());
        for (link, state) in group.links.iter().zip(&mut self.links) {
            store_matrix(pose.unnormalized(simd, link.joint).to_affine(), &mut state.local);
            store_lanes(no_turn(zero), &mut state.swing);
        }
    }

    /// Brings the earlier tails and anchors into the present model space. They stay where they were in the world or against
    /// the centre. After a jump, and while frozen, they stay where they were on the body, and so feel nothing of it.
    #[inline(always)]
    fn carry_over<S: Simd>(
        &mut self,
        simd: S,
        group: &SpringGroup,
        mut row: usize,
        passages: &[Passage; LANES],
    ) {
        let zero = Lanes::ZERO.load(simd);
        for anchor in &mut self.anchors {
            for numbers in &mut anchor.at_step {
                store_lanes(gather(simd, &self.rows, &mut row), numbers);
            }
        }
        let carry = match group.center {
            Some(center) => self.anchors[center].motion(simd),
            None => Affine::gathered(zero, |lane| &passages[lane].through_world),
        };

        let longest_move = zero.gathered(|lane| passages[lane].longest_move);
        let mut has_jumped = zero;
        for anchor in &mut self.anchors {
            let earlier = carry * load_matrix(simd, &anchor.at_step);
            let way = earlier.translation() - load_matrix(simd, &anchor.latest).translation();
            has_jumped = (longest_move * longest_move).if_above(way.dot(way), has_jumped, zero + 1.0);
            store_matrix(earlier, &mut anchor.earlier);
        }

        let any_has_jumped = zero
            .gathered(|lane| passages[lane].step_count as f32 * has_jumped.lane(lane))
            .is_ever_above(zero);
        for (link, state) in group.links.iter().zip(&mut self.links) {
            let carry = if any_has_jumped {
                self.anchors[link.anchor].motion(simd).if_above(has_jumped, zero, carry)
            } else {
                carry
            };
            for place in [&mut state.tail, &mut state.previous] {
                let [x, y, z, _] = gather(simd, &self.rows, &mut row);
                store_lanes(carry.point(Vector([x, y, z])).0, place);
            }
        }
        if any_has_jumped {
            for anchor in &mut self.anchors {
                let earlier = load_matrix(simd, &anchor.latest).if_above(
                    has_jumped,
                    zero,
                    load_matrix(simd, &anchor.earlier),
                );
                store_matrix(earlier, &mut anchor.earlier);
            }
        }
    }

    /// Between the two moments, the anchors are taken to have moved evenly.
    #[inline(always)]
    fn place<S: Simd>(&mut self, simd: S, group: &SpringGroup, progress: f32x8<S>) {
        let (zero, one) = (progress.like(0.0), progress.like(1.0));
        for Anchor { earlier, latest, at_step } in &mut self.anchors {
            for ((earlier, latest), at_step) in
                earlier.as_flattened().iter().zip(latest.as_flattened()).zip(at_step.as_flattened_mut())
            {
                let latest = latest.load(simd);
                (earlier.load(simd) - latest).mul_add(one - progress, latest).store_array(&mut at_step.0);
            }
        }
        self.colliders.resize(group.colliders.len(), LaneCollider::default());
        for (placed, (own, anchor)) in self.colliders.iter_mut().zip(&group.colliders) {
            let anchor = load_matrix(simd, &self.anchors[*anchor].at_step);
            let direction = Vector::splat(zero, own.direction.into());
            let direction = if own.solid == Solid::Behind {
                anchor.inverse().transposed_vector(direction).unit()
            } else {
                anchor.vector(direction)
            };
            let square = direction.dot(direction);
            store_lanes(anchor.point(Vector::splat(zero, own.point.into())).0, &mut placed.point);
            store_lanes(direction.0, &mut placed.direction);
            square
                .if_above(zero + f32::MIN_POSITIVE, one / square, zero)
                .store_array(&mut placed.per_length.0);
        }
    }

    #[inline(always)]
    fn step<S: Simd>(&mut self, simd: S, group: &SpringGroup, step: Step<f32x8<S>>) {
        let zero = step.share.like(0.0);
        for (index, link) in group.links.iter().enumerate() {
            let parent = match link.parent {
                Parent::Anchor(anchor) => &self.anchors[anchor].at_step,
                Parent::Link(parent) => &self.links[parent].in_model,
            };
            let mut in_model = load_matrix(simd, parent) * load_matrix(simd, &self.links[index].local);
            let state = &mut self.links[index];
            if let Some(spring) = &link.spring {
                let to_tail = state.move_tail(spring, in_model, &group.colliders, &self.colliders, step);
                let swing: Turn<_> = shortest_arc(
                    Vector::splat(zero, spring.settings.tail),
                    in_model.transposed_vector(to_tail),
                );
                store_lanes(
                    turn_if_above(swing, step.is_taken, zero, load_lanes(simd, &state.swing)),
                    &mut state.swing,
                );
                if link.has_children {
                    in_model = in_model * Affine::rigid(Vector([zero; 3]), swing);
                }
            }
            store_matrix(in_model, &mut state.in_model);
        }
    }
}

impl Anchor {
    /// From the earlier model space to the present one, for what moves with it. `at_step` still holds it in the first.
    #[inline(always)]
    fn motion<S: Simd>(&self, simd: S) -> Affine<f32x8<S>> {
        load_matrix(simd, &self.latest) * load_matrix(simd, &self.at_step).inverse()
    }
}

impl LinkState {
    /// Returns the way from the joint to the moved tail. `unswung` is the joint without its swing. A tail that is not
    /// finite, as none is before the first step, starts at rest.
    #[inline(always)]
    fn move_tail<S: Simd>(
        &mut self,
        Spring { settings, colliders }: &Spring,
        unswung: Affine<f32x8<S>>,
        shapes: &[(PlacedCollider, usize)],
        placed: &[LaneCollider],
        step: Step<f32x8<S>>,
    ) -> Vector<f32x8<S>> {
        let (simd, zero) = (step.share.simd, step.share.like(0.0));
        let (tail, previous) =
            (Vector(load_lanes(simd, &self.tail)), Vector(load_lanes(simd, &self.previous)));
        let (head, at_rest) = (unswung.translation(), unswung.vector(Vector::splat(zero, settings.tail)));
        let length = at_rest.length();

        let pull = step
            .forces
            .point(Vector::splat(zero, settings.gravity))
            .plus(at_rest, zero.like(settings.stiffness) / length);
        let motion =
            ((tail - previous) * zero.like(1.0 - settings.drag)).plus(pull, zero.like(STEP_SECONDS as f32));
        let mut position = head.plus((tail - head).plus(motion, step.share).unit(), length);
        for &collider in colliders.iter() {
            let (shape, _) = &shapes[collider as usize];
            if let Some((pushed, depth)) = placed[collider as usize].push(shape, position, settings.radius) {
                position = head.plus((pushed - head).unit(), length).if_above(depth, zero, position);
            }
        }

        let (largest, size, resting) = (zero.like(f32::MAX), tail.dot(tail), head + at_rest);
        store_lanes(
            position.if_above(step.is_whole, zero, tail).if_above(largest, size, resting).0,
            &mut self.tail,
        );
        store_lanes(
            tail.if_above(step.is_whole, zero, previous).if_above(largest, size, resting).0,
            &mut self.previous,
        );
        (position - head).if_above(largest, size, at_rest)
    }
}

impl LaneCollider {
    /// Where a ball is clear of the collider, and a number that is above 0 if it is not clear yet. `None` if it is in all lanes.
    #[inline(always)]
    fn push<S: Simd>(
        &self,
        shape: &PlacedCollider,
        center: Vector<f32x8<S>>,
        radius: f32,
    ) -> Option<(Vector<f32x8<S>>, f32x8<S>)> {
        let (simd, zero) = (center.0[0].simd, center.0[0].like(0.0));
        let (mut offset, direction) =
            (center - Vector(load_lanes(simd, &self.point)), Vector(load_lanes(simd, &self.direction)));
        if shape.solid == Solid::Behind {
            let depth = zero.like(radius) - offset.dot(direction);
            return Some((center.plus(direction, depth), depth));
        }
        offset = offset.plus(
            direction,
            -(offset.dot(direction) * self.per_length.load(simd)).at_least(zero).at_most(zero + 1.0),
        );

        let (clearance, side) = if shape.solid == Solid::Inside {
            (shape.radius + radius, 1.0)
        } else {
            ((shape.radius - radius).max(0.0), -1.0)
        };
        let square = offset.dot(offset);
        let depth = (zero.like(clearance * clearance) - square) * side;
        if !depth.is_ever_above(zero) {
            return None;
        }
        Some((
            center.plus(offset, square.if_above(zero, zero.like(clearance) / square.root() + -1.0, zero)),
            depth,
        ))
    }
}

/// The next row of each lane.
#[inline(always)]
fn gather<S: Simd>(simd: S, rows: &[Vec<[f32; 4]>; LANES], row: &mut usize) -> [f32x8<S>; 4] {
    let mut pairs = [f32x8::splat(simd, 0.0); LANES / 2];
    for (pair, [first, second]) in pairs.iter_mut().zip(rows.as_chunks().0) {
        *pair = f32x4::load_array_ref(simd, &first[*row]).combine(f32x4::load_array_ref(simd, &second[*row]));
    }
    *row += 1;
    pairs_to_lanes(pairs)
}

#[inline(always)]
fn scatter<S: Simd>(rows: &mut [Vec<[f32; 4]>; LANES], row: &mut usize, numbers: [f32x8<S>; 4]) {
    for (rows, own) in rows.iter_mut().zip(lanes_to_rows(numbers)) {
        own.store_array(&mut rows[*row]);
    }
    *row += 1;
}
