fn main() -> std::process::ExitCode {
    capdeck_runner::helper_main().unwrap_or(std::process::ExitCode::SUCCESS)
}
