# Gives a target the floating-point rules that keep ratings bit-identical on every machine: no
# fused multiply-add that the source did not ask for. SIMD is picked at run time, so no -march.
function(teamskill_set_arithmetic target)
  target_compile_options(${target} PRIVATE -ffp-contract=off -fno-math-errno)
endfunction()

# Makes the static library teamskill_<folder> from every source file under the folder.
function(teamskill_add_library folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${folder}/*.cpp")
  list(FILTER sources EXCLUDE REGEX "/app/(allocator|main)\\.cpp$")
  set(target teamskill_${folder})
  add_library(${target} STATIC ${sources})
  add_library(teamskill::${folder} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${folder})
  target_compile_features(${target} PUBLIC cxx_std_23)
  target_include_directories(${target} PUBLIC
                             $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>
                             $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/teamskill>)
  teamskill_set_arithmetic(${target})
endfunction()

# Compiles the pages, scripts and styles under the given folders of app/ into the target, for
# embedded_file() in app/embedded_files.h.
function(teamskill_embed_files target)
  set(root "${PROJECT_SOURCE_DIR}/app")
  list(TRANSFORM ARGN REPLACE "(.+)" "${root}/\\1/*" OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${patterns})
  list(FILTER files EXCLUDE REGEX "\\.(cpp|h)$")
  set(output "${PROJECT_BINARY_DIR}/embedded_files.cpp")
  set(script "${PROJECT_SOURCE_DIR}/cmake/embed_files.cmake")
  add_custom_command(
    OUTPUT "${output}"
    COMMAND ${CMAKE_COMMAND} "-Droot=${root}" "-Dfiles=${files}" "-Doutput=${output}" -P "${script}"
    DEPENDS ${files} "${script}"
    VERBATIM)
  target_sources(${target} PRIVATE "${output}")
endfunction()
