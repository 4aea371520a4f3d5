# Leaves CMAKE_CUDA_COMPILER set only if the CUDA back end is to be built.
if(WARPWALK_CUDA)
  find_package(CUDAToolkit 12 QUIET)
endif()

if(WARPWALK_CUDA AND CUDAToolkit_FOUND)
  set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE} CACHE FILEPATH "")
  # The last also brings PTX, which the driver compiles for later cards.
  set(CMAKE_CUDA_ARCHITECTURES "75-real;80-real;86-real;89-real;90" CACHE STRING "")
  enable_language(CUDA)
  # CMake knows nvcc's C++20 flag only from 3.25.2 on.
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA_STANDARD 20)
  string(APPEND CMAKE_CUDA_FLAGS " -Xcompiler=-Wall")
  message(STATUS "warpwalk: CUDA ${CUDAToolkit_VERSION} for ${CMAKE_CUDA_ARCHITECTURES}")
else()
  unset(CMAKE_CUDA_COMPILER CACHE)
  message(STATUS "warpwalk: building without CUDA")
endif()
