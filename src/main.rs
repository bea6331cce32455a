fn main() -> std::process::ExitCode {
    glyphfire::run()
}
