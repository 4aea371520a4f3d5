find_package(benchmark REQUIRED)

add_executable(kernel_benchmarks kernels.cpp)
target_link_libraries(kernel_benchmarks PRIVATE warpwalk_host warpwalk_device benchmark::benchmark_main)
if(CMAKE_CUDA_COMPILER)
  target_sources(kernel_benchmarks PRIVATE gpu_only.cu)
endif()

# The command line, where --device cuda is the CPU with an H100's staleness.
add_executable(warpwalk_delayed delayed_device.cpp ${PROJECT_SOURCE_DIR}/src/cli/main.cpp)
target_link_libraries(warpwalk_delayed PRIVATE warpwalk_commands warpwalk_host)
