"""Holds the manual's list of what needs Rust against the two interfaces. Run it from the project's root."""

import re
import sys
from pathlib import Path

# What C has under a name that the usual rule does not give. A type stands for all its calls.
OTHER_NAMES: dict[str, str] = {
    "AnimationLayer::play": "rigl_animation_layer_cross_fade", "Capabilities::expand": "rigl_renderer_expand",
    "Collider": "RiglCollider", "Error": "rigl_last_error", "Expression": "RiglExpression", "Gaze": "RiglGaze",
    "GazeRange": "RiglGazeRange", "Ground": "RiglGround", "HumanBone": "rigl_instance_set_bones",
    "Humanoid": "rigl_model_humanoid_joint", "Influences": "RiglMesh", "Instance::animation_layer": "rigl_animation_layer_blend",
    "Instance::id": "rigl_spawn", "Instance::save_playback": "rigl_instance_playback", "InstanceId": "rigl_instance_number", "JointConstraint": "RiglConstraint",
    "Lod": "RiglView", "LookAt": "RiglLookAt", "Material": "RiglMaterial", "MaterialShader": "RiglMaterial", "Mesh": "RiglMesh",
    "ModelBuilder::add_skin_with_inverse_binds": "rigl_model_builder_add_skin", "ModelBuilder::with_options": "rigl_model_builder_new",
    "Model::humanoid": "rigl_model_humanoid_joint", "Model::with_expressions": "rigl_model_with_expression",
    "MorphTarget": "RiglMesh", "Names": "rigl_model_name", "OneShot": "RiglOneShot", "Playback": "rigl_instance_playback",
    "PointLight": "RiglPointLight", "Renderer::destroy": "rigl_destroy", "Renderer::for_current_context": "rigl_renderer_new",
    "Renderer::frame": "rigl_frame_draw", "Frame::draw_shadows_with": "rigl_frame_draw_shadows",
    "Scene::between_steps": "rigl_scene_draw_between_steps", "Scene::despawn": "rigl_destroy", "Scene::instance": "rigl_spawn",
    "Scene::instance_mut": "rigl_spawn", "Shadows": "RiglLighting", "SpotLight": "RiglSpotLight", "SpringJoint": "RiglSpringJoint",
    "TrackedBone": "rigl_instance_set_bones", "View": "RiglView",
    **{f"Model::{name}": f"RIGL_LIST_{name.upper()}"
       for name in "clips joints morphs parts materials expressions material_variants warnings".split()},
    **{f"Pass::{name}": f"RIGL_PASS_{name.upper()}" for name in "opaque depth blended_depth blended shadow outlines".split()},
}


def rust_calls() -> set[str]:
    exports = " ".join(re.findall(r"pub use [^;]*;", Path("src/lib.rs").read_text(encoding="utf-8")))
    public = set(re.findall(r"\b[A-Z]\w+", exports))
    calls: set[str] = set()
    for path in Path("src").rglob("*.rs"):
        for owner, body in re.findall(r"^impl(?:<.*?>)? (\w+)(?:<.*>)? \{$((?s:.*?))^\}", path.read_text(encoding="utf-8"), re.M):
            if owner in public:
                calls |= {f"{owner}::{name}" for name in re.findall(r"^    pub (?:const |unsafe )*fn (\w+)", body, re.M)}
    return calls


def listed_calls() -> set[str]:
    """In a row, a call without a type has that of the one before it."""
    section = Path("docs/c.md").read_text(encoding="utf-8").split("## What needs Rust")[1]
    listed: set[str] = set()
    owner = ""
    for word in re.findall(r"`([\w:]+)`", "".join(line for line in section.splitlines() if line.startswith("|"))):
        if word[0].isupper():
            owner = word.split("::")[0]
        listed.add(word if word[0].isupper() else f"{owner}::{word}")
    return listed


def main() -> None:
    header = set(re.findall(r"\w+", re.sub(r"//.*", "", Path("src/capi/rigl.h").read_text(encoding="utf-8"))))
    calls, listed = rust_calls(), listed_calls()
    known = calls | {call.split("::")[0] for call in calls}
    faults = [f"{name} is no part of the Rust interface" for name in sorted((listed | OTHER_NAMES.keys()) - known)]
    for call in sorted(calls):
        owner, name = call.split("::")
        usual = f"rigl{re.sub('[A-Z]', lambda letter: '_' + letter[0].lower(), owner)}_{name}"
        is_in_c = OTHER_NAMES.get(call, OTHER_NAMES.get(owner, usual)) in header
        if is_in_c == bool({call, owner} & listed):
            faults.append(f"{call} is in C, but docs/c.md lists it" if is_in_c else f"{call} is neither in C nor listed in docs/c.md")
    if faults:
        sys.exit("\n".join(faults))
    print(f"each of {len(calls)} Rust calls is in C, or is listed as not")


main()
