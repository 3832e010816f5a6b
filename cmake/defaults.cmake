# Settings that are ours to choose only when no other project embeds this one.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
# Designated initialisers leave fields at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)

find_program(TEAMSKILL_MOLD mold)
if(TEAMSKILL_MOLD)
  # mold cannot read the script through which GCC links libatomic, of which nothing is used.
  add_link_options(-fuse-ld=mold $<$<CXX_COMPILER_ID:GNU>:-fno-link-libatomic>)
endif()
