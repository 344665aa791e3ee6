//! Builds humanoids in the conventions of different tools.

use super::*;
use HumanBone::*;
use fastrand::Rng;

/// The joints' names in the order of [`Figure::names`]. `{a|b}` is `a` on the left and `b` on the right.
pub const NAMINGS: [&str; 10] = [
    "mixamorig:Hips,mixamorig:Spine,mixamorig:Neck,mixamorig:Head,mixamorig:{Left|Right}UpLeg,mixamorig:{Left|Right}Leg,\
     mixamorig:{Left|Right}Foot,mixamorig:{Left|Right}ToeBase,mixamorig:{Left|Right}Shoulder,mixamorig:{Left|Right}Arm,\
     mixamorig:{Left|Right}ForeArm,mixamorig:{Left|Right}Hand",
    "pelvis,spine_0,neck_01,head,thigh_{l|r},calf_{l|r},foot_{l|r},ball_{l|r},clavicle_{l|r},upperarm_{l|r},lowerarm_{l|r},hand_{l|r}",
    "DEF-spine,DEF-spine.00,DEF-spine.005,DEF-spine.006,DEF-thigh.{L|R},DEF-shin.{L|R},DEF-foot.{L|R},DEF-toe.{L|R},\
     DEF-shoulder.{L|R},DEF-upper_arm.{L|R},DEF-forearm.{L|R},DEF-hand.{L|R}",
    "Bip01 Pelvis,Bip01 Spine,Bip01 Neck,Bip01 Head,Bip01 {L|R} Thigh,Bip01 {L|R} Calf,Bip01 {L|R} Foot,Bip01 {L|R} Toe0,\
     Bip01 {L|R} Clavicle,Bip01 {L|R} UpperArm,Bip01 {L|R} Forearm,Bip01 {L|R} Hand",
    "hip,abdomen,neck,head,{l|r}ThighBend,{l|r}Shin,{l|r}Foot,{l|r}Toe,{l|r}Collar,{l|r}ShldrBend,{l|r}ForearmBend,{l|r}Hand",
    "root,back,lowerneck,head,{l|r}femur,{l|r}tibia,{l|r}foot,{l|r}toes,{l|r}clavicle,{l|r}humerus,{l|r}radius,{l|r}wrist",
    "Pelvis,Spine,Neck,Head,{L|R}_Hip,{L|R}_Knee,{L|R}_Ankle,{L|R}_Foot,{L|R}_Collar,{L|R}_Shoulder,{L|R}_Elbow,{L|R}_Wrist",
    "J_Bip_C_Hips,J_Bip_C_Spine,J_Bip_C_Neck,J_Bip_C_Head,J_Bip_{L|R}_UpperLeg,J_Bip_{L|R}_LowerLeg,J_Bip_{L|R}_Foot,\
     J_Bip_{L|R}_ToeBase,J_Bip_{L|R}_Shoulder,J_Bip_{L|R}_UpperArm,J_Bip_{L|R}_LowerArm,J_Bip_{L|R}_Hand",
    "a,b,c,d,e{1|2},f{1|2},g{1|2},h{1|2},i{1|2},j{1|2},k{1|2},m{1|2}",
    "hips,spine,neck,head,leg.{L|R},leg.{L|R}.001,foot.{L|R},toe.{L|R},shoulder.{L|R},arm.{L|R},arm.{L|R}.001,hand.{L|R}",
];

#[derive(Clone, Copy)]
pub struct Figure {
    /// Hips, spine, neck, head, thigh, shin, foot, toes, collarbone, upper arm, forearm and hand.
    pub names: &'static str,
    /// From a T-pose in metres that stands on y = 0 and faces +z, to model space.
    pub space: Mat4,
    pub spine_joints: usize,
    /// The lengths of the thigh and the shin.
    pub leg: [f32; 2],
    /// How far the arms hang and the elbows bend at rest, in radians.
    pub droop: f32,
    pub elbow_bend: f32,
    /// The seed of each joint's own axes. At 0 they are the model's.
    pub axes_seed: u64,
    /// Whether each forearm has a joint in its middle.
    pub has_twist_joints: bool,
    /// Whether the feet hang from the root.
    pub has_loose_feet: bool,
    /// Whether the rest pose is a tumble, and only the skin knows the pose that is described here.
    pub is_left_posed: bool,
    /// Both ends of the left sole, from the ankle.
    pub sole: Option<[Vec3; 2]>,
    /// Whether the last vertices are a left and a right boot.
    pub has_round_boots: bool,
}

pub const BOOT_VERTICES: usize = 72;

pub struct Built {
    pub model: Model,
    /// The right answer for the bones of the limbs, the hips, the neck and the head.
    pub bones: Humanoid,
    /// For each joint, what takes the standard T-pose's directions to the joint's space.
    from_standard: Vec<Quat>,
}

struct Rigger {
    figure: Figure,
    builder: ModelBuilder,
    rng: Rng,
    joints: Vec<JointId>,
    in_model: Vec<Mat4>,
    from_standard: Vec<Quat>,
    bones: Humanoid,
}

impl Rigger {
    /// `place` and `turn` say where the bone is in the figure's rest pose, before `space`.
    fn add(&mut self, name: &str, parent: Option<JointId>, place: Vec3, turn: Quat) -> JointId {
        let axes = if self.figure.axes_seed == 0 { turn.inverse() } else { random_turn(&mut self.rng) };
        let in_model = self.figure.space * Mat4::from_rotation_translation(turn * axes, place);
        let local =
            parent.map_or(Mat4::IDENTITY, |parent| self.in_model[parent.index()].inverse()) * in_model;
        let mut rest = Transform::from_mat4(local);
        if self.figure.is_left_posed && parent.is_some() {
            let is_hips = self.joints.len() == 1;
            rest.rotation *= Quat::from_scaled_axis(Vec3::ONE.normalize() * if is_hips { 2.0 } else { 0.5 });
            rest.translation *= if is_hips { 0.3 } else { 1.0 };
        }
        let joint = self.builder.add_joint(name, parent, rest).unwrap();
        self.joints.push(joint);
        self.in_model.push(in_model);
        self.from_standard.push(axes.inverse());
        joint
    }

    fn bone(&mut self, bone: HumanBone, name: &str, parent: JointId, place: Vec3, turn: Quat) -> JointId {
        let joint = self.add(name, Some(parent), place, turn);
        self.bones.set(bone, Some(joint));
        joint
    }

    /// `side` is 0 for the left.
    fn add_side(&mut self, side: usize, [root, hips, chest]: [JointId; 3]) {
        let Figure { names, leg: [thigh, shin], droop, elbow_bend, .. } = self.figure;
        let sided = |name: &str| {
            let pieces: Vec<&str> = name.trim().split(['{', '|', '}']).collect();
            [pieces[0], pieces[1 + side], pieces[3]].concat()
        };
        let names: Vec<String> = names.split(',').skip(4).map(sided).collect();
        let bones = [
            [
                LeftUpperLeg,
                LeftLowerLeg,
                LeftFoot,
                LeftToes,
                LeftShoulder,
                LeftUpperArm,
                LeftLowerArm,
                LeftHand,
            ],
            [
                RightUpperLeg,
                RightLowerLeg,
                RightFoot,
                RightToes,
                RightShoulder,
                RightUpperArm,
                RightLowerArm,
                RightHand,
            ],
        ][side];
        let out = [1.0, -1.0][side];
        let still = Quat::IDENTITY;

        let ankle = vec3(0.1 * out, 0.08, 0.0);
        let upper = self.bone(bones[0], &names[0], hips, ankle + Vec3::Y * (thigh + shin), still);
        let lower = self.bone(bones[1], &names[1], upper, ankle + Vec3::Y * shin, still);
        let foot = self.bone(
            bones[2],
            &names[2],
            if self.figure.has_loose_feet { root } else { lower },
            ankle,
            still,
        );
        self.bone(bones[3], &names[3], foot, vec3(0.1 * out, 0.02, 0.12), still);

        let shoulder = vec3(0.18 * out, thigh + shin + 0.58, 0.0);
        let hanging = Quat::from_rotation_z(-droop * out);
        let bent = hanging * Quat::from_rotation_y(-elbow_bend * out);
        let elbow = shoulder + hanging * Vec3::X * 0.3 * out;
        let along_hand = |x: f32, z: f32| elbow + bent * vec3(x * out, 0.0, z);
        let collar = self.bone(bones[4], &names[4], chest, shoulder.with_x(0.03 * out), still);
        let upper = self.bone(bones[5], &names[5], collar, shoulder, hanging);
        let mut lower = self.bone(bones[6], &names[6], upper, elbow, bent);
        if self.figure.has_twist_joints {
            lower = self.add(&format!("twist{side}"), Some(lower), along_hand(0.13, 0.0), bent);
        }
        let hand = self.bone(bones[7], &names[7], lower, along_hand(0.26, 0.0), bent);
        for (finger, (x, z)) in
            [(0.28, 0.04), (0.35, 0.03), (0.35, 0.0), (0.35, -0.03)].into_iter().enumerate()
        {
            let mut parent = hand;
            for step in 0..3 {
                let place = along_hand(
                    x + 0.03 * step as f32,
                    z + if finger == 0 { 0.03 * step as f32 } else { 0.0 },
                );
                parent = self.add(&format!("digit{side}{finger}{step}"), Some(parent), place, bent);
            }
        }
    }
}

impl Figure {
    pub const PLAIN: Self = Self {
        names: NAMINGS[0],
        space: Mat4::IDENTITY,
        spine_joints: 3,
        leg: [0.44, 0.42],
        droop: 0.0,
        elbow_bend: 0.0,
        axes_seed: 0,
        has_twist_joints: false,
        has_loose_feet: false,
        is_left_posed: false,
        sole: None,
        has_round_boots: false,
    };

    /// A skeleton with a small triangle on each joint, and the blend shape "smile".
    pub fn build(self) -> Built {
        let mut rigger = Rigger {
            figure: self,
            builder: ModelBuilder::with_options(full_detail()),
            rng: Rng::with_seed(self.axes_seed),
            joints: Vec::new(),
            in_model: Vec::new(),
            from_standard: Vec::new(),
            bones: Humanoid::default(),
        };
        let names: Vec<&str> = self.names.split(',').collect();
        let still = Quat::IDENTITY;
        let at = |height: f32| Vec3::Y * (self.leg[0] + self.leg[1] + 0.08 + height);

        let root = rigger.add("Armature", None, Vec3::ZERO, still);
        let hips = rigger.bone(Hips, names[0], root, at(0.04), still);
        let mut chest = hips;
        for index in 1..=self.spine_joints {
            let height = 0.04 + 0.46 * index as f32 / (self.spine_joints + 1) as f32;
            chest = rigger.add(&format!("{}{index}", names[1]), Some(chest), at(height), still);
        }
        let neck = rigger.bone(Neck, names[2], chest, at(0.54), still);
        rigger.bone(Head, names[3], neck, at(0.64), still);
        for side in 0..2 {
            rigger.add_side(side, [root, hips, chest]);
        }

        let Rigger { mut builder, joints, in_model, from_standard, bones, .. } = rigger;
        let inverse_binds =
            Vec::from_iter(joints.iter().copied().zip(in_model.iter().map(Mat4::inverse)).skip(1));
        let skin = builder.add_skin_with_inverse_binds(&inverse_binds).unwrap();
        let mut mesh = Mesh::default();
        for (matrix, bone) in in_model[1..].iter().zip(0..) {
            for corner in Vec3::AXES {
                mesh.indices.push(mesh.positions.len() as u32);
                mesh.positions.push(matrix.transform_point3(corner * 0.02));
                mesh.influences.push([(bone, 1.0)]);
            }
        }
        if let Some([heel, tip]) = self.sole {
            let foot = bones.joint(LeftFoot).unwrap().index();
            for corner in [heel, tip, Vec3::ZERO] {
                mesh.indices.push(mesh.positions.len() as u32);
                mesh.positions.push(in_model[foot].w_axis.truncate() + self.space.transform_vector3(corner));
                mesh.influences.push([(foot as u32 - 1, 1.0)]);
            }
        }
        for leg in [[LeftLowerLeg, LeftFoot, LeftToes], [RightLowerLeg, RightFoot, RightToes]] {
            let [shin, foot, toes] = leg.map(|bone| bones.joint(bone).map_or(0, JointId::index));
            for vertex in (0..BOOT_VERTICES).filter(|_| self.has_round_boots) {
                let around = Vec2::from_angle((vertex / 3) as f32 * 6.0 * PI / BOOT_VERTICES as f32);
                let (across, up) = [(0.04, 0.0), (-0.04, 0.0), (0.0, -0.004)][vertex % 3];
                let place = vec3(across, up - 0.036 + 0.04 * around.y.cbrt(), 0.065 + 0.115 * around.x);
                let [of_shin, of_toes] =
                    [-4.0 * place.z, 20.0 * (place.z - 0.09)].map(|share| share.clamp(0.0, 1.0));
                mesh.indices.push(mesh.positions.len() as u32);
                mesh.positions.push(in_model[foot].w_axis.truncate() + self.space.transform_vector3(place));
                let weights = [(shin, of_shin), (foot, 1.0 - of_shin - of_toes), (toes, of_toes)];
                mesh.influences.push(weights.map(|(joint, weight)| (joint as u32 - 1, weight)));
            }
        }
        add(&mut builder, "body", Binding::Skin(skin), unlit(WHITE), mesh);
        builder.add_morph("smile", 0.0).unwrap();
        Built { model: builder.build(), bones, from_standard }
    }
}

impl Built {
    /// How a joint is turned from the standard T-pose, in model space.
    pub fn orientation(&self, scene: &mut Scene, id: InstanceId, joint: JointId) -> Quat {
        let matrix = scene.instance_mut(id).unwrap().joint_transform(joint).unwrap();
        matrix.to_scale_rotation_translation().1 * self.from_standard[joint.index()]
    }
}
