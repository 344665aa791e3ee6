//! The GLSL preprocessor.

use crate::support::*;

fn expand(source: &ShaderSource) -> Result<ExpandedShader> {
    Gpu::desktop().expand(source)
}

fn lines(source: &ShaderSource) -> Vec<String> {
    expand(source)
        .unwrap()
        .text()
        .lines()
        .map(|line| line.trim().to_owned())
        .filter(|line| !line.is_empty())
        .collect()
}

#[test]
fn includes_nest_and_come_once_with_defines_after_the_version() {
    let source = ShaderSource::new("main.frag", "\u{feff}// Title\r\n#version 410\r\n#include \"lib/a.glsl\"\r\n # include <lib\\b.glsl> // again\r\nmain")
        .with_file("lib/a.glsl", "#include \"./b.glsl\"\na")
        .with_file("lib/b.glsl", "#version 330\nb")
        .with_define("COUNT", 3);
    assert_eq!(lines(&source), ["#version 410", "#define COUNT 3", "b", "a", "main"]);
}

#[test]
fn includes_in_comments_are_ignored() {
    let source = ShaderSource::new(
        "main",
        "// #include \"x\"\na /* one\n#include \"x\"\n*/ b\n/* // */ #include \"y\"",
    )
    .with_file("y", "c");
    assert_eq!(lines(&source), ["#version 330 core", "a", "b", "c"]);
}

#[test]
fn an_include_under_a_false_condition_does_not_use_up_the_file() {
    let source = ShaderSource::new("main", "#if 0\n#include \"a\"\n#endif\n#include \"a\"\n#include \"a\"")
        .with_file("a", "body");
    let guarded = ["#ifndef RIGL_INCLUDED_0", "#define RIGL_INCLUDED_0", "body", "#endif"];
    assert_eq!(
        lines(&source),
        [&["#version 330 core", "#if 0"][..], &guarded, &["#endif"], &guarded].concat()
    );
}

#[test]
fn embedded_files_can_be_included() {
    assert!(
        lines(&ShaderSource::new("main", "#include \"rigl/surface.glsl\""))
            .contains(&"RiglSurface rigl_surface() {".into())
    );
}

#[test]
fn errors_show_the_include_chain() {
    let source = |last: &str| {
        expand(
            &ShaderSource::new("main", "\n#include \"a\"")
                .with_file("a", "#include \"b\"")
                .with_file("b", last),
        )
    };
    assert_fails(source("\n\n#include \"c\""), ErrorKind::Shader, &["main:2 -> a:1 -> b:3", "no file \"c\""]);
    assert_fails(source("#include \"a\""), ErrorKind::Shader, &["main:2 -> a:1 -> b:1", "cycle"]);
    assert_fails(source("#include c"), ErrorKind::Shader, &["b:1", "file name"]);
    assert_fails(source("\n/* open\n"), ErrorKind::Shader, &["b:2", "never closed"]);
}

#[test]
fn a_define_cannot_smuggle_in_lines() {
    for (name, value) in [("A", "1\n#error"), ("A B", "1"), ("", "1"), ("A", "/*")] {
        assert_fails(
            expand(&ShaderSource::new("main", "").with_define(name, value)),
            ErrorKind::Shader,
            &["cannot define"],
        );
    }
}

#[test]
fn includes_that_multiply_are_refused() {
    let twice = |next: usize| format!("#if A\n#include \"{next}\"\n#include \"{next}\"\n#endif");
    let source = (1..60)
        .fold(ShaderSource::new("0", &twice(1)), |source, n| source.with_file(&n.to_string(), &twice(n + 1)));
    assert_fails(expand(&source.with_file("60", "")), ErrorKind::Shader, &["limited"]);
}

#[test]
fn driver_messages_name_the_original_file_and_line() {
    use glow::HasContext;
    let source = ShaderSource::new("main.frag", "#include \"lib.glsl\"\nvoid main() {}")
        .with_file("lib.glsl", "/*\n*/\nfloat x = oops;");
    let gpu = Gpu::desktop();
    let shader = gpu.expand(&source.with_define("A", 1)).unwrap();
    let log = unsafe {
        let object = gpu.gl.create_shader(glow::FRAGMENT_SHADER).unwrap();
        gpu.gl.shader_source(object, shader.text());
        gpu.gl.compile_shader(object);
        gpu.gl.get_shader_info_log(object)
    };
    assert!(shader.map_log(&log).contains("lib.glsl:3"), "{log}");
    assert_eq!(
        shader.map_log("0(5) : error C1008\nERROR: 0:6: 'x'\n2 errors"),
        "lib.glsl:3 : error C1008\nERROR: main.frag:2: 'x'\n2 errors"
    );
}

#[test]
fn static_and_rigged_programs_share_their_fragment_shader() {
    let gpu = Gpu::new();
    let body = |model: &Model| {
        gpu.draw(&mut gpu.minimal_renderer(Config::default()).unwrap(), &mut scene_of(model).0, &front());
        <[String; 2]>::try_from(spy::SHADERS.take()).unwrap()
    };
    let ([rigged_vertex, rigged], [static_vertex, plain]) =
        (body(&slider()), body(&still([(unlit(WHITE), quad(Vec3::ZERO, 1.0))])));
    assert_eq!(rigged, plain);
    assert!(
        rigged_vertex.contains("rigl_bone(")
            && !static_vertex.contains("rigl_bone(")
            && static_vertex.contains("rigl_place(")
    );
}
