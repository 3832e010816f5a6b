# Run with cmake -P. Writes to `output` a definition of embedded_file() that holds `files`, each
# named by its path from `root`.

set(lookups "")
foreach(path IN LISTS files)
  file(RELATIVE_PATH name "${root}" "${path}")
  file(READ "${path}" hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  string(APPEND lookups "  if (path == \"${name}\") return \"${escaped}\"sv;\n")
endforeach()

file(WRITE "${output}" "#include \"app/embedded_files.h\"

std::optional<std::string_view> teamskill::embedded_file([[maybe_unused]] std::string_view path) {
  using namespace std::string_view_literals;
${lookups}  return std::nullopt;
}
")
