cmake_minimum_required(VERSION 4.4)
project(game_server LANGUAGES CXX)

# Uses an installed teamskill if there is one, and otherwise builds it from TEAMSKILL_GIT_URL.
include(FetchContent)
FetchContent_Declare(teamskill GIT_REPOSITORY "${TEAMSKILL_GIT_URL}" GIT_TAG "${TEAMSKILL_GIT_TAG}"
                     FIND_PACKAGE_ARGS 0.1 CONFIG)
FetchContent_MakeAvailable(teamskill)

add_executable(game_server main.cpp)
target_link_libraries(game_server PRIVATE teamskill::sharding)
