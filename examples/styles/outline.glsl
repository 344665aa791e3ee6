// Blows the surface up into a hull, of which only the inside is drawn.
uniform float width;

void rigl_vertex(inout RiglHookVertex vertex) {
    vertex.position += width * vertex.normal;
}
