# scripts/install-dependencies.sh installs all of these on Debian and Ubuntu.
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_package(hwy 1.0.3 REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(pugixml REQUIRED)

# These ship no CMake package.
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)
find_path(UTF8_INCLUDE_DIR utf8.h PATH_SUFFIXES utf8cpp REQUIRED)
find_library(XXHASH_LIBRARY xxhash REQUIRED)
find_library(MINIZIP_LIBRARY minizip REQUIRED)
find_library(SVM_LIBRARY svm REQUIRED)

# The shared libarchive needs libxml2 and ICU, for a format that we do not read. They would make the
# wheel several times as large, so the static one is taken where it links.
find_package(LibArchive 3.4 REQUIRED)
include(CheckCXXSymbolExists)
set(archive_libraries -l:libarchive.a z bz2 lzma zstd nettle)
block()
  set(CMAKE_REQUIRED_INCLUDES ${LibArchive_INCLUDE_DIRS})
  set(CMAKE_REQUIRED_LIBRARIES ${archive_libraries})
  check_cxx_symbol_exists(archive_read_support_format_zip archive.h WARPWALK_STATIC_ARCHIVE)
endblock()
if(NOT WARPWALK_STATIC_ARCHIVE)
  set(archive_libraries LibArchive::LibArchive)
endif()

add_library(warpwalk_dependencies INTERFACE)
target_include_directories(warpwalk_dependencies SYSTEM INTERFACE
  ${RANDOM123_INCLUDE_DIR} ${UTF8_INCLUDE_DIR} ${LibArchive_INCLUDE_DIRS})
target_link_libraries(warpwalk_dependencies INTERFACE
  Threads::Threads ZLIB::ZLIB hwy::hwy hwy::hwy_contrib fmt::fmt nlohmann_json::nlohmann_json
  pugixml::pugixml ${XXHASH_LIBRARY} ${MINIZIP_LIBRARY} ${SVM_LIBRARY} ${archive_libraries})

find_package(Eigen3 3.4 REQUIRED)
target_link_libraries(warpwalk_dependencies INTERFACE Eigen3::Eigen)

# The report carries D3, version 5, inside it.
find_file(D3_SCRIPT d3.min.js PATH_SUFFIXES share/nodejs/d3/dist REQUIRED)
