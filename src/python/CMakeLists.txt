find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_core NB_SUPPRESS_WARNINGS analysis.cpp data.cpp keywords.cpp module.cpp training.cpp)
target_link_libraries(_core PRIVATE warpwalk_commands warpwalk_host warpwalk_device)
# Only the module's entry is exported, so our CUDA runtime never meets PyTorch's.
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/exports.map "{ global: PyInit__core; local: *; };")
target_link_options(_core PRIVATE LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/exports.map)

if(SKBUILD)
  install(TARGETS _core LIBRARY DESTINATION warpwalk)
else()
  # An importable package in the build folder, for the tests.
  set(package ${PROJECT_BINARY_DIR}/python/warpwalk)
  set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
  file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/warpwalk warpwalk/*.py)
  foreach(module ${modules})
    configure_file(warpwalk/${module} ${package}/${module} COPYONLY)
  endforeach()
endif()
