// Runs the tests of the C interface, under AddressSanitizer.
#include <sanitizer/lsan_interface.h>

#include "support.h"

// Mesa keeps memory until the process ends. These stacks are its own, so rigl's leaks still show.
const char *__lsan_default_suppressions(void) {
    return "leak:_dri.so\nleak:libgallium\nleak:libLLVM\nleak:libEGL_mesa\n";
}

int main(void) {
    CHECK_ERROR(!rigl_renderer_new(NULL, NULL), "no GL context");
    open_context();

    test_models();
    test_animation();
    test_avatars();
    test_crowds();
    test_drawing();
    test_misuse();

    CHECK(glGetError() == GL_NO_ERROR);
    puts("the C tests pass");
}
