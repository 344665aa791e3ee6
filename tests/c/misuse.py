"""Writes a C test that calls every function in the header with each bad handle, and with each pointer null."""

import re
import sys
from dataclasses import dataclass
from pathlib import Path

PROTOTYPE = re.compile(r"^(bool |float |ptrdiff_t |RiglHandle |const char \*)(rigl_\w+)\(([^)]*)\);", re.M)
HAS_FAILED = {"float ": "isnan({})", "ptrdiff_t ": "{} == -1"}
HANDLES = {"child": "instance", "parent": "instance", "garment": "model", "handle": "model"}
POINTER_TYPES = ("RiglString", "RiglVec3", "RiglVec4", "RiglMat4")
CALLBACK_TYPES = ("RiglResolver", "RiglDrawCasters", "RiglRunJob", "RiglLoader")
GROWABLE = {"RiglView": "view", "RiglMaterial": "material", "RiglMesh": "mesh", "RiglCrowd": "crowd", "RiglLookAt": "look_at",
            "RiglLighting": "lighting", "RiglOneShot": "one_shot", "RiglTwoBoneIk": "two_bone_ik", "RiglConfig": "config",
            "RiglLoadOptions": "load_options", "RiglWarmUp": "warm_up", "RiglExpression": "expression", "RiglGaze": "gaze",
            "RiglToon": "toon"}
# The header allows null for these, by parameter or by function and parameter.
MAY_BE_NULL = {"options", "settings", "config", "user", "mask", "inverse_binds", "look",
               "rigl_instance_set_bones weights", "rigl_model_with_toon toon",
               "rigl_instance_set_gaze target", "rigl_model_builder_add_material material"}

START = """#include "support.h"

static RiglHandle bad_handles[4];
static float ones[256];
static size_t zeros[256];
static const RiglString strings[] = {"hips"};

static bool no_ground(const float *point, RiglGround *ground, void *user) {
    (void)point, (void)ground, (void)user;
    return false;
}

void test_misuse(void) {
    Stage stage = open_stage(build_arm());
    RiglHandle model = stage.model, scene = stage.scene, instance = stage.instance;
    RiglHandle renderer = rigl_renderer_new(NULL, NULL), pass = rigl_pass_new(RIGL_PASS_OPAQUE);
    RiglHandle builder = rigl_model_builder_new(NULL), source = rigl_shader_source_new("a.frag", "void main() {}");
    RiglHandle blend_space = rigl_blend_space_line(model, (const RiglKey[]){rigl_index(0)}, FLOATS(0), 1);
    RiglTransform transform = {{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}};
    ones[0] = 1;

    RiglLighting shadowed;
    CHECK(rigl_lighting_default(&shadowed, sizeof shadowed));
    shadowed.shadow_far = 4;
    CHECK(rigl_scene_set_lighting(scene, &shadowed));
    draw(renderer, scene);

    // Null, stale, mistyped and made up. No function takes an image but in a struct, and the stale one's place is used again.
    bad_handles[1] = rigl_scene_new();
    CHECK(rigl_destroy(bad_handles[1]));
    bad_handles[2] = rigl_image_from_gl(1);
    bad_handles[3] = UINT64_MAX;
"""
END = """
    CHECK(rigl_destroy(renderer) && rigl_destroy(pass) && rigl_destroy(builder) && rigl_destroy(source));
    CHECK(rigl_destroy(blend_space) && rigl_destroy(bad_handles[2]));
    close_stage(stage);
}"""


@dataclass
class Parameter:
    kind: str
    name: str

    def is_pointer(self) -> bool:
        return self.kind.endswith("*") or self.kind in POINTER_TYPES

    def good_value(self, function: str) -> str:
        struct = self.kind.removeprefix("const struct ").removesuffix(" *")
        if self.kind == "RiglHandle":
            is_model = self.name == "source" and function.startswith("rigl_model_")
            return "model" if is_model else HANDLES.get(self.name, self.name)
        if struct in GROWABLE:
            return "&" + GROWABLE[struct]
        if self.kind == "RiglGroundUnder":
            return "no_ground"
        if self.kind in CALLBACK_TYPES:
            return "NULL"
        by_kind = {"struct RiglKey": "rigl_index(0)", "RiglString": '"hips"', "const RiglString *": "strings",
                   "const struct RiglTransform *": "&transform", "const RiglHandle *": "&instance"}
        if self.kind in by_kind:
            return by_kind[self.kind]
        if self.is_pointer():
            return "ones" if "float" in self.kind or self.kind in POINTER_TYPES else "(void *)zeros"
        return {"size": "1024", "count": "1", "capacity": "1", "length": "1"}.get(self.name, "0")


def parameters_of(text: str) -> list[Parameter]:
    found = [re.fullmatch(r"\s*(.*?[ *])(\w+)", part, re.S) for part in text.split(",")]
    return [Parameter(match[1].strip(), match[2]) for match in found if match]


def checks_of(result: str, function: str, parameters: list[Parameter]) -> list[str]:
    def fails_with(replaced: Parameter, value: str) -> str:
        arguments = [value if own is replaced else own.good_value(function) for own in parameters]
        return HAS_FAILED.get(result, "!{}").format(f"{function}({', '.join(arguments)})")

    checks = []
    for parameter in parameters:
        if parameter.kind == "RiglHandle":
            # Any kind of handle can be destroyed.
            wrong = [0, 1, 3] if function == "rigl_destroy" else [0, 1, 2, 3]
            checks += [f'CHECK_ERROR({fails_with(parameter, f"bad_handles[{index}]")}, "the handle");' for index in wrong]
        elif parameter.is_pointer():
            may_be_null = {parameter.name, f"{function} {parameter.name}"} & MAY_BE_NULL and not function.endswith("_default")
            failure = fails_with(parameter, "NULL")
            checks.append(f"(void)({failure});" if may_be_null else f'CHECK_ERROR({failure}, "null");')
    return checks


def main() -> None:
    prototypes = PROTOTYPE.findall(Path(sys.argv[1]).read_text(encoding="utf-8"))
    assert len(prototypes) > 100, "the header's prototypes were not found"
    print(START)
    for struct, name in GROWABLE.items():
        print(f"    {struct} {name};\n    CHECK(rigl_{name}_default(&{name}, sizeof {name}));")
    for result, function, text in prototypes:
        for check in checks_of(result, function, parameters_of(text)):
            # Another failure comes first, so that the message must be this call's own.
            print(f"    rigl_pass_new(99);\n    {check}")
    print(END)


if __name__ == "__main__":
    main()
