cmake_minimum_required(VERSION 3.16)
project(rigl_tests C CXX)

find_package(rigl 0.2 REQUIRED)
find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL)
find_package(Threads REQUIRED)

set(CMAKE_C_STANDARD 99)
set(CMAKE_CXX_STANDARD 11)
add_compile_options(-g -Wall -Wextra -pedantic -fsanitize=address)
add_link_options(-fsanitize=address)

add_executable(c_tests main.c support.c animation.c avatars.c crowds.c drawing.c models.c misuse.c)
target_link_libraries(c_tests rigl::static OpenGL::OpenGL OpenGL::EGL Threads::Threads)

add_executable(cpp_test threads.cpp)
target_link_libraries(cpp_test rigl::rigl Threads::Threads)
