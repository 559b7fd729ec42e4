// Each child runs in a job object of its own. Windows ends the job, and all that the child has started, when its last
// handle closes, however we end.
#include "base/codes.hpp"
#include "platform/command_line.hpp"
#include "platform/programs.hpp"
#include "platform/windows_api.hpp"

namespace smoke {
namespace {

/// Our end of a pipe, with at most one read or write under way. Only a named pipe can be waited on with others.
class Pipe {
 public:
  enum class Flow { to_child, from_child };

  explicit Pipe(Flow flow) : writes_(flow == Flow::to_child) {
    const std::wstring name = wide(R"(\\.\pipe\mcp-smoke-)" + unique_name());
    const DWORD direction = writes_ ? PIPE_ACCESS_OUTBOUND : PIPE_ACCESS_INBOUND;
    ours_ = adopt(CreateNamedPipeW(name.c_str(), direction | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE,
                                   PIPE_REJECT_REMOTE_CLIENTS, 1, capacity, capacity, 0, owner_only()));
    SECURITY_ATTRIBUTES inherited{sizeof inherited, nullptr, TRUE};
    const DWORD access = writes_ ? GENERIC_READ | FILE_WRITE_ATTRIBUTES : GENERIC_WRITE | FILE_READ_ATTRIBUTES;
    if (ours_ && finished_) theirs = adopt(CreateFileW(name.c_str(), access, 0, &inherited, OPEN_EXISTING, 0, nullptr));
    operation_.hEvent = native(finished_);
  }
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;
  ~Pipe() { close(); }

  /// Starts to write `bytes`, or to read, unless it is at that already. Adds what there is to wait for.
  void begin(std::string& bytes, std::vector<HANDLE>& events) {
    if (!ours_ && writes_) bytes.clear();
    if (ours_ && !busy_ && (!writes_ || !bytes.empty())) {
      const auto size = static_cast<DWORD>(writes_ ? bytes.copy(buffer_.data(), capacity) : capacity);
      busy_ = (writes_ ? WriteFile(native(ours_), buffer_.data(), size, nullptr, &operation_)
                       : ReadFile(native(ours_), buffer_.data(), size, nullptr, &operation_)) ||
              GetLastError() == ERROR_IO_PENDING;
      if (!busy_) close();
    }
    if (busy_) events.push_back(native(finished_));
  }

  /// Takes what was written out of `bytes`, or appends what was read. False if nothing has moved.
  bool collect(std::string& bytes) {
    DWORD size = 0;
    if (!busy_) return false;
    if (!GetOverlappedResult(native(ours_), &operation_, &size, FALSE)) {
      if (GetLastError() != ERROR_IO_INCOMPLETE) close();
      return false;
    }
    busy_ = false;
    writes_ ? bytes.erase(0, size) : bytes.append(buffer_.data(), size);
    return true;
  }

  void close() {
    DWORD size = 0;
    if (std::exchange(busy_, false) && CancelIoEx(native(ours_), &operation_))
      GetOverlappedResult(native(ours_), &operation_, &size, TRUE);  // until then Windows may use the buffer
    ours_ = Handle();
  }

  bool is_open() const { return static_cast<bool>(ours_); }

  Handle theirs;

 private:
  static constexpr DWORD capacity = 65536;

  Handle ours_;
  Handle finished_ = adopt(CreateEventW(nullptr, TRUE, FALSE, nullptr));
  OVERLAPPED operation_{};
  std::array<char, capacity> buffer_{};
  bool writes_;
  bool busy_ = false;
};

/// CreateProcess would hand a batch file to cmd.exe with its arguments open to injection.
Result<std::pair<Path, std::string>> invocation_of(const Command& command, const Path& program) {
  Texts argv = command.argv;
  argv.front() = program.string();
  if (!one_of(lower(program.extension().string()), {".cmd", ".bat"})) return std::pair(program, command_line_for(argv));
  const auto line = batch_line_for(argv);
  if (!line) {
    return fail(code::command_not_started("{} is a batch file, which cannot take an argument with a line break.",
                                          program.string())
                    .with_hint("Run the program that it starts instead."));
  }
  std::array<wchar_t, MAX_PATH> system{};
  GetSystemDirectoryW(system.data(), system.size());
  return std::pair(Path(system.data()) / "cmd.exe", *line);
}

/// The process. With no job and no streams, it is free to outlive us.
Result<Handle> start(const Command& command, HANDLE job = nullptr, std::array<HANDLE, 3> streams = {}) {
  // Windows would look for a relative name in our folder, and not in the child's.
  const Path named = absolute(command.folder / TRY(program_of(command))).lexically_normal();
  const auto [program, line] = TRY(invocation_of(command, runnable(named).value_or(named)));
  std::wstring variables;
  for (const auto& [name, value] : command.environment) variables += wide(name + "=" + value) + L'\0';
  variables += L'\0';

  SIZE_T size = 0;
  InitializeProcThreadAttributeList(nullptr, 2, 0, &size);
  std::vector<char> attributes(size);
  STARTUPINFOEXW startup{.StartupInfo = {.cb = sizeof startup},
                         .lpAttributeList = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(attributes.data())};
  InitializeProcThreadAttributeList(startup.lpAttributeList, 2, 0, &size);
  if (job != nullptr) {
    STARTUPINFOW& info = startup.StartupInfo;
    info.dwFlags = STARTF_USESTDHANDLES;
    std::tie(info.hStdInput, info.hStdOutput, info.hStdError) = std::tuple_cat(streams);
    const auto set = [&](DWORD_PTR attribute, auto& value) {
      UpdateProcThreadAttribute(startup.lpAttributeList, 0, attribute, static_cast<void*>(&value), sizeof value,
                                nullptr, nullptr);
    };
    set(PROC_THREAD_ATTRIBUTE_HANDLE_LIST, streams);  // and no socket, nor another child's pipe
    set(PROC_THREAD_ATTRIBUTE_JOB_LIST, job);
  }
  // On a console of its own, which has no window, Ctrl-C does not reach it before we have tidied up.
  constexpr DWORD flags = EXTENDED_STARTUPINFO_PRESENT | CREATE_UNICODE_ENVIRONMENT | CREATE_NO_WINDOW;
  PROCESS_INFORMATION made{};
  std::wstring wide_line = wide(line);
  const bool started =
      CreateProcessW(program.c_str(), wide_line.data(), nullptr, nullptr, job != nullptr, flags, variables.data(),
                     command.folder.empty() ? nullptr : command.folder.c_str(), &startup.StartupInfo, &made);
  const std::error_code error = last_error();
  DeleteProcThreadAttributeList(startup.lpAttributeList);
  if (!started) return fail(not_started(command, program, error));
  CloseHandle(made.hThread);
  return adopt(made.hProcess);
}

/// A child process, and our ends of its three pipes.
class WindowsChild final : public Child {
 public:
  ~WindowsChild() override { stop(); }

  Result<void> run(Command command) {
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
    limits.BasicLimitInformation.LimitFlags =
        JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
    if (!SetInformationJobObject(native(job_), JobObjectExtendedLimitInformation, &limits, sizeof limits) ||
        !stdin_.theirs || !stdout_.theirs || !stderr_.theirs)
      return fail(code::out_of_resources("Cannot open the pipes and the job for a process."));
    if (!command.pipes_flag.empty())
      command.argv.push_back(fmt::format("{}{},{}", command.pipes_flag, stdin_.theirs.get(), stdout_.theirs.get()));
    process_ =
        TRY(start(command, native(job_), {native(stdin_.theirs), native(stdout_.theirs), native(stderr_.theirs)}));
    for (Pipe* pipe : {&stdin_, &stdout_, &stderr_}) pipe->theirs = Handle();
    return {};
  }

  void pump(Deadline deadline) override {
    if (DWORD code = 0; !exit_code_ && WaitForSingleObject(native(process_), 0) == WAIT_OBJECT_0) {
      GetExitCodeProcess(native(process_), &code);
      exit_code_ = code;
    }
    std::vector<HANDLE> events;
    stdout_.begin(output, events);
    stderr_.begin(errors, events);
    stdin_.begin(input, events);
    if (!exit_code_) events.push_back(native(process_));
    const auto wait = static_cast<DWORD>(std::min(until(deadline), 50ms).count());
    if (!events.empty()) WaitForMultipleObjects(static_cast<DWORD>(events.size()), events.data(), FALSE, wait);
    stdin_.collect(input);
    // A grandchild may hold the pipe open, so an exit also ends the output.
    if (!stdout_.collect(output) && exit_code_) stdout_.close();
    stderr_.collect(errors);
    forget_old_errors();
  }

  bool finished() const override { return !stdout_.is_open(); }
  void close_input() override { stdin_.close(); }
  std::optional<int> exit_status() const override {
    return exit_code_ ? std::optional(static_cast<int>(*exit_code_)) : std::nullopt;
  }

  std::optional<std::string> ending() const override {
    if (!exit_code_) return std::nullopt;
    const bool crashed = *exit_code_ >> 24U == 0xC0;  // an NTSTATUS error
    return crashed ? fmt::format("crashed with status {:#X}", *exit_code_)
                   : fmt::format("exited with status {}", static_cast<int>(*exit_code_));
  }

  uint64_t processor_time() const override {
    const JOBOBJECT_BASIC_ACCOUNTING_INFORMATION used = accounts();
    return static_cast<uint64_t>(used.TotalUserTime.QuadPart + used.TotalKernelTime.QuadPart);
  }

  /// Windows has no way to ask, so clients kill as a matter of course, and that is no fault of the server's.
  bool stop() override {
    if (!process_) return false;
    pump(Clock::now());
    stdin_.close();
    for (const Deadline deadline = after(500ms); !exit_code_ && !passed(deadline); output.clear()) pump(deadline);
    TerminateJobObject(native(job_), 1);
    for (const Deadline deadline = after(1s); accounts().ActiveProcesses > 0 && !passed(deadline);) Sleep(2);
    process_ = Handle();
    return false;
  }

 private:
  JOBOBJECT_BASIC_ACCOUNTING_INFORMATION accounts() const {
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION used{};
    QueryInformationJobObject(native(job_), JobObjectBasicAccountingInformation, &used, sizeof used, nullptr);
    return used;
  }

  Handle job_ = adopt(CreateJobObjectW(nullptr, nullptr));
  Handle process_;
  Pipe stdin_{Pipe::Flow::to_child};
  Pipe stdout_{Pipe::Flow::from_child};
  Pipe stderr_{Pipe::Flow::from_child};
  std::optional<DWORD> exit_code_;
};

}  // namespace

Environment our_environment() {
  Environment variables;
  const std::unique_ptr<wchar_t, decltype(&FreeEnvironmentStringsW)> block(GetEnvironmentStringsW(),
                                                                           FreeEnvironmentStringsW);
  for (const wchar_t* entry = block.get(); *entry != 0; entry += wcslen(entry) + 1) {
    const std::string pair = Path(entry).string();
    const size_t equals = pair.find('=');
    if (equals > 0) variables.emplace(pair.substr(0, equals), pair.substr(equals + 1));  // cmd.exe's own begin with =
  }
  return variables;
}

std::optional<Path> runnable(const Path& name) {
  constexpr std::array<std::string_view, 4> endings{".com", ".exe", ".bat", ".cmd"};
  std::error_code ignored;
  // Not is_regular_file: the Store's python.exe and its like are reparse points that cannot be opened.
  const auto is_file = [&](const Path& file) { return file_exists(file) && !is_directory(file, ignored); };
  if (has(endings, lower(name.extension().string())) && is_file(name)) return name;
  for (const std::string_view ending : endings) {
    if (Path file = Path(name).concat(ending); is_file(file)) return file;
  }
  return std::nullopt;
}

Processes::Processes() = default;

Result<std::unique_ptr<Child>> Processes::spawn(const Command& command) {
  auto child = std::make_unique<WindowsChild>();
  TRY(child->run(command));
  return child;
}

Result<void> Processes::launch(const Command& command) {
  TRY(start(command));
  return {};
}

void Processes::kill_all() {}

}  // namespace smoke
