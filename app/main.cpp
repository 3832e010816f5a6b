#include <csignal>

#include "app/command_line.h"

int main(int argc, char** argv) {
  // A full disk quota is then an error to report or wait out, like a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  return teamskill::run_command_line(argc, argv);
}
