cmake_minimum_required(VERSION 3.25)
project(jugs LANGUAGES CXX)

find_package(trawl 0.1 REQUIRED)
add_executable(jugs jugs.cpp)
target_link_libraries(jugs PRIVATE trawl::trawl)
