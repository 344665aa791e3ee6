cmake_minimum_required(VERSION 3.16)
project(rigl_examples C)

find_package(rigl REQUIRED)
find_package(glfw3 REQUIRED)
find_package(OpenGL REQUIRED)
find_package(PNG REQUIRED)

add_library(host OBJECT camera.c host.c options.c)
target_compile_features(host PUBLIC c_std_11)
target_compile_options(host PUBLIC -Wall -Wextra)
target_link_libraries(host PUBLIC rigl::rigl glfw OpenGL::GL PNG::PNG m)

add_executable(window window.c shapes.c)
target_link_libraries(window host)

add_executable(avatars avatars.c)
target_link_libraries(avatars host)
