# Read by find_package(teamskill). Defines teamskill::ratings and teamskill::sharding.

include("${CMAKE_CURRENT_LIST_DIR}/library_dependencies.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/teamskill-targets.cmake")
