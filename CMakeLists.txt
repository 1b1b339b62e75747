cmake_minimum_required(VERSION 3.20...4.1)
project(inkspread LANGUAGES CXX)

option(INKSPREAD_BENCHMARKS "Build the google-benchmark programs in bench/cpp" OFF)
option(INKSPREAD_WERROR "Treat compiler warnings as errors" OFF)
set(INKSPREAD_SANITIZE "" CACHE STRING "Value for -fsanitize, such as address,undefined")

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${INKSPREAD_WERROR})

if(MSVC)
  add_compile_options(/W3 /fp:precise)
else()
  # No fused multiply-add, so that every machine puts a point in the same cell. The other two
  # flags change no value; they let sqrt, floor and selects vectorise.
  add_compile_options(-Wall -Wextra -Wpedantic -ffp-contract=off -fno-math-errno -fno-trapping-math)
endif()
if(INKSPREAD_SANITIZE)
  add_compile_options(-fsanitize=${INKSPREAD_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${INKSPREAD_SANITIZE})
endif()

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS cpp/*.cpp)
file(GLOB binding_sources CONFIGURE_DEPENDS cpp/bindings/*.cpp)
list(REMOVE_ITEM core_sources ${binding_sources})

# Fusing two columns of this kernel makes it run out of registers, and a third slower.
set_source_files_properties(cpp/dbscan/screen.cpp PROPERTIES COMPILE_OPTIONS
                            $<$<CXX_COMPILER_ID:GNU>:-fno-loop-unroll-and-jam>)

find_package(Threads REQUIRED)
add_library(inkspread_core STATIC ${core_sources})
target_include_directories(inkspread_core PUBLIC cpp)
target_link_libraries(inkspread_core PUBLIC Threads::Threads)

if(SKBUILD)
  find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
  find_package(pybind11 CONFIG REQUIRED)
  pybind11_add_module(_core NO_EXTRAS ${binding_sources})
  target_link_libraries(_core PRIVATE inkspread_core)
  install(TARGETS _core DESTINATION inkspread)
endif()

if(INKSPREAD_BENCHMARKS)
  find_package(benchmark REQUIRED)
  file(GLOB benchmark_sources CONFIGURE_DEPENDS bench/cpp/*.cpp)
  add_executable(inkspread_bench ${benchmark_sources})
  target_link_libraries(inkspread_bench PRIVATE inkspread_core benchmark::benchmark_main)
endif()
