#pragma once

namespace trawl::testing {

// The parts of a TTCN-3 suite that are the same for every model.

/// Ends the module of types.
inline constexpr const char* ttcn_runtime = R"(
type component System { port SystemPort sut; }

type component Tester {
  port SystemPort sut;
  timer stopwatch, alarm;
  // When the last event happened, in seconds on the stopwatch.
  var float last_event := 0.0;
}

// How far a measured delay may be off, in the model's units.
function slack() return float { return TOLERANCE / SECONDS_PER_UNIT; }

function within(float number, float bound, float margin) return boolean {
  return number >= bound - margin and number <= bound + margin;
}

// Below, at or above 0, and blind to rounding errors.
function compare(float number, float bound) return integer {
  var float margin := 1.0E-9 * (1.0 + bound);
  if (bound < 0.0) { margin := 1.0E-9 * (1.0 - bound); }
  if (within(number, bound, margin)) { return 0; }
  if (number < bound) { return -1; }
  return 1;
}

function begin_test() runs on Tester {
  map(self:sut, system:sut);
  stopwatch.start(1.0E7);
}

// The time since the last event, in the model's units.
function waited() runs on Tester return float { return (stopwatch.read - last_event) / SECONDS_PER_UNIT; }

// Notes an event that came `delay` after the last.
function advance(float delay) runs on Tester { last_event := last_event + delay * SECONDS_PER_UNIT; }

// Sets the alarm for `delay` after the last event, and `seconds` more.
function set_alarm(float delay, float seconds) runs on Tester {
  var float left := last_event + delay * SECONDS_PER_UNIT + seconds - stopwatch.read;
  if (left < 0.0) { left := 0.0; }
  if (alarm.running) { alarm.stop; }
  alarm.start(left);
}

function end_test(verdicttype outcome, charstring reason) runs on Tester {
  setverdict(outcome, reason);
  unmap(self:sut, system:sut);
  stop;
}

// Ends a test that has left its course: `if_allowed` where the model allows that, and else `fail`.
function judge(boolean allowed, verdicttype if_allowed, charstring what) runs on Tester {
  if (allowed) { end_test(if_allowed, what & ", which the model allows"); }
  end_test(fail, what & ", which the model forbids");
}
)";

/// Starts the test port's source, after its own header.
inline constexpr const char* port_runtime = R"text(
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>

namespace {

typedef std::map<std::string, long long> Names;

std::string trimmed(const std::string& text) {
  const size_t first = text.find_first_not_of(" \t\r");
  return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(" \t\r") - first + 1);
}

// The parts of `text` between the `marks` that stand outside quotes.
std::vector<std::string> split(const std::string& text, const char* marks) {
  std::vector<std::string> parts(1);
  bool quoted = false;
  for (size_t i = 0; i < text.size(); ++i) {
    if (!quoted && strchr(marks, text[i])) {
      parts.push_back("");
      continue;
    }
    if (text[i] == '"') quoted = !quoted;
    if (quoted && text[i] == '\\' && i + 1 < text.size()) parts.back() += text[i++];
    parts.back() += text[i];
  }
  for (size_t i = 0; i < parts.size(); ++i) parts[i] = trimmed(parts[i]);
  return parts;
}

inline std::string spell(const BOOLEAN& value, const Names&) { return value ? "true" : "false"; }

inline std::string spell(const INTEGER& value, const Names& names) {
  const std::string digits = (const char*)int2str(value);
  for (const auto& name : names)
    if (std::to_string(name.second) == digits) return name.first;
  return digits;
}

inline std::string spell(const FLOAT& value, const Names&) {
  char digits[40];
  snprintf(digits, sizeof digits, "%.15g", (double)value);
  return digits;
}

// A charstring has a backslash, and each byte outside printable ASCII, as \xNN.
inline std::string spell(const CHARSTRING& value, const Names&) {
  const std::string text = (const char*)value;
  std::string result = "\"";
  for (size_t i = 0; i < text.size(); ++i) {
    int byte = (unsigned char)text[i];
    if (byte == '\\' && i + 3 < text.size()) byte = strtol(text.substr(i + 2, 2).c_str(), 0, 16), i += 3;
    char escape[8];
    snprintf(escape, sizeof escape,
             byte < ' '                    ? "\\u%04x"
             : byte == '"' || byte == '\\' ? "\\%c"
                                           : "%c",
             byte);
    result += escape;
  }
  return result + '"';
}

inline bool parse(const std::string& text, const Names&, BOOLEAN& value) {
  value = text == "true";
  return text == "true" || text == "false";
}

inline bool parse(const std::string& text, const Names& names, INTEGER& value) {
  const std::string digits = names.count(text) ? std::to_string(names.at(text)) : text;
  const size_t sign = digits[0] == '-';
  if (digits.size() == sign || digits.find_first_not_of("0123456789", sign) != std::string::npos)
    return false;
  value = str2int(digits.c_str());
  return true;
}

inline bool parse(const std::string& text, const Names&, FLOAT& value) {
  char* end;
  double number = strtod(text.c_str(), &end);
  if (*end == '/') number /= strtod(end + 1, &end);
  value = number;
  return !text.empty() && *end == 0;
}

inline std::string utf8(long code) {
  const int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  std::string bytes(1, (char)((more ? 0xFF80 >> more : 0) | code >> 6 * more));
  for (int left = more; left-- > 0;) bytes += (char)(0x80 | (code >> 6 * left & 0x3F));
  return bytes;
}

// What stands between the quotes of `text`, with the escapes of JSON.
inline std::string unquoted(const std::string& text) {
  const auto unit = [&](size_t at) { return strtol(text.substr(at, 4).c_str(), 0, 16); };
  const std::string letters = "ntrbf";
  std::string bytes;
  for (size_t i = 1; i + 1 < text.size(); ++i) {
    if (text[i] != '\\') {
      bytes += text[i];
    } else if (text[++i] != 'u') {
      bytes += letters.find(text[i]) < letters.size() ? "\n\t\r\b\f"[letters.find(text[i])] : text[i];
    } else if (unit(i + 1) >> 10 == 0x36 && i + 11 < text.size()) {
      bytes += utf8(0x10000 + ((unit(i + 1) & 0x3FF) << 10 | (unit(i + 7) & 0x3FF))), i += 10;
    } else {
      bytes += utf8(unit(i + 1)), i += 4;
    }
  }
  return bytes;
}

inline bool parse(const std::string& text, const Names&, CHARSTRING& value) {
  if (text.size() < 2 || text[0] != '"' || text[text.size() - 1] != '"') return false;
  std::string result;
  for (const unsigned char byte : unquoted(text)) {
    char escape[12];
    snprintf(escape, sizeof escape, byte < ' ' || byte > '~' || byte == '\\' ? "\\x%02x" : "%c", byte);
    result += escape;
  }
  value = result.c_str();
  return true;
}

}  // namespace
)text";

/// The members of the test port that no model changes.
inline constexpr const char* port_members = R"text(
void SystemPort::set_parameter(const char* name, const char* value) {
  if (strcmp(name, "command") == 0)
    command_ = value;
  else if (strcmp(name, "ready") == 0)
    ready_ = value;
  else
    TTCN_error("the port has no parameter %s", name);
}

void SystemPort::user_map(const char*, Map_Params&) {
  int ends[2];
  if (command_.empty()) TTCN_error("give the port's parameter `command` in the configuration");
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0 || (program_ = fork()) < 0) {
    TTCN_error("cannot start the program");
  }
  if (program_ == 0) {
    setpgid(0, 0);
    dup2(ends[1], STDIN_FILENO);
    dup2(ends[1], STDOUT_FILENO);
    execl("/bin/sh", "sh", "-c", command_.c_str(), (char*)0);
    _exit(127);
  }
  setpgid(program_, program_);
  close(ends[1]);
  stream_ = ends[0];
  line_.clear();
  for (bool is_ready = ready_.empty(); !is_ready;) {
    char byte;
    if (read(stream_, &byte, 1) != 1) TTCN_error("the program ended before it was ready");
    if (byte != '\n') {
      line_ += byte;
      continue;
    }
    is_ready = trimmed(line_) == ready_;
    line_.clear();
  }
  Handler_Add_Fd_Read(stream_);
  listening_ = true;
}

void SystemPort::user_unmap(const char*, Map_Params&) {
  if (listening_) Handler_Remove_Fd_Read(stream_);
  listening_ = false;
  close(stream_);
  kill(-program_, SIGKILL);
  waitpid(program_, 0, 0);
}

void SystemPort::Handle_Fd_Event_Readable(int) {
  char bytes[4096];
  const ssize_t count = read(stream_, bytes, sizeof bytes);
  if (count <= 0) {
    Handler_Remove_Fd_Read(stream_);
    listening_ = false;
  }
  for (ssize_t i = 0; i < count; ++i) {
    if (bytes[i] != '\n') {
      line_ += bytes[i];
      continue;
    }
    const std::string line = trimmed(line_);
    line_.clear();
    std::vector<std::string> words = split(line, "(,)");
    if (words.size() > 1 && words.back().empty()) words.pop_back();
    if (words.size() == 2 && words.back().empty()) words.pop_back();
    if (!line.empty() && line[0] != '#' && !deliver(words)) incoming_message(CHARSTRING(line.c_str()));
  }
}

// A program that has ended takes no input, which shows when its output is due.
void SystemPort::write_line(const std::string& line) {
  const std::string whole = line + '\n';
  ::send(stream_, whole.data(), whole.size(), MSG_NOSIGNAL);
}
)text";

}  // namespace trawl::testing
