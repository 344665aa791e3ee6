cmake_minimum_required(VERSION 3.16)
project(rigl_window C)

find_package(rigl REQUIRED)
find_package(glfw3 REQUIRED)
find_package(OpenGL REQUIRED)
find_package(PNG REQUIRED)

add_executable(window window.c camera.c options.c shapes.c)
target_compile_features(window PRIVATE c_std_11)
target_compile_options(window PRIVATE -Wall -Wextra)
target_link_libraries(window rigl::rigl glfw OpenGL::GL PNG::PNG m)
