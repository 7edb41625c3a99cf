# clobber's layers, lowest first; each string is one layer. A file may include headers from its own
# directory and from lower layers only. The build runs this file as a script to enforce that.
cmake_minimum_required(VERSION 4.4)

set(layers
  "base"
  "types"
  "clc"
  "scenario"
  "reference driver"
  "check generate reduce"
  "triage export"
  "fuzzers stress bench"
  "campaign/store"
  "campaign/worker"
  "campaign/supervisor"
  "campaign/run campaign/report"
  "tools")

cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH default_root)
set(SOURCE_ROOT ${default_root} CACHE PATH "The source tree to check")

set(lower_directories absl gmock gtest)
foreach(layer IN LISTS layers)
  separate_arguments(layer)
  foreach(directory IN LISTS layer)
    list(JOIN lower_directories "|" allowed_pattern)
    file(GLOB_RECURSE sources ${SOURCE_ROOT}/${directory}/*.cc ${SOURCE_ROOT}/${directory}/*.h)
    foreach(source IN LISTS sources)
      file(STRINGS ${source} includes REGEX "^#include \"")
      list(FILTER includes EXCLUDE REGEX "\"(${directory}|${allowed_pattern})/")
      foreach(include IN LISTS includes)
        message(SEND_ERROR "${source}: ${include} is not from ${directory}/ or a lower layer")
      endforeach()
    endforeach()
  endforeach()
  list(APPEND lower_directories ${layer})
endforeach()
