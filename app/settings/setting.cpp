#include "app/settings/setting.hpp"

#include <cmath>

#include "recon/core/error.hpp"
#include "recon/core/sequences.hpp"

namespace photopeak {
namespace {

using Texts = std::vector<std::string>;

template <class T>
Texts print(const T& value) {
  return {fmt::format("{}", value)};
}

Texts print(const std::string& value) {
  return value.empty() ? Texts{} : Texts{value};
}

template <class T>
Texts print(const std::optional<T>& value) {
  return value ? print(*value) : Texts{};
}

template <class T>
Texts print(const std::vector<T>& values) {
  return mapped(values, [](const T& value) { return fmt::format("{}", value); });
}

std::optional<std::string_view> find_choice(const Setting& setting, std::string_view text) {
  const auto same_letter = [](unsigned char a, unsigned char b) {
    return std::tolower(a) == std::tolower(b);
  };
  for (const std::string_view choice : setting.choices) {
    if (std::ranges::equal(choice, text, same_letter)) return choice;
  }
  return std::nullopt;
}

void parse(const Setting& setting, std::string_view text, double& value) {
  const std::optional<double> number = to_number(text);
  if (!number) throw UsageError("{}: '{}' is not a number", setting.name, text);
  if (*number < setting.least || *number > setting.most) {
    throw UsageError("{}: {} is not between {:g} and {:g}", setting.name, text, setting.least, setting.most);
  }
  value = *number;
}

void parse(const Setting& setting, std::string_view text, int& value) {
  double number = 0;
  parse(setting, text, number);
  if (number != std::floor(number) || std::abs(number) > 2147483647)
    throw UsageError("{}: '{}' is not a whole number", setting.name, text);
  value = static_cast<int>(number);
}

void parse(const Setting& setting, std::string_view text, bool& value) {
  if (squash(text) != "true" && squash(text) != "false")
    throw UsageError("{}: '{}' is not true or false", setting.name, text);
  value = squash(text) == "true";
}

void parse(const Setting& setting, std::string_view text, std::string& value) {
  const std::optional<std::string_view> choice = find_choice(setting, text);
  if (!choice && setting.value.empty())
    throw UsageError("{}: '{}' is not one of {}", setting.name, text, setting.syntax());
  if (text.empty() && setting.path != PathRole::none) throw UsageError("{}: the path is empty", setting.name);
  value = choice.value_or(text);
}

template <class T>
void parse(const Setting& setting, std::string_view text, std::optional<T>& value) {
  if (!find_choice(setting, text)) parse(setting, text, value.emplace());
}

template <class T>
void parse_all(const Setting& setting, const Texts& texts, T& value) {
  if (texts.size() > 1) throw UsageError("{}: takes one value, not {}", setting.name, texts.size());
  if (!texts.empty()) parse(setting, texts.front(), value);
}

template <class T>
void parse_all(const Setting& setting, const Texts& texts, std::vector<T>& values) {
  for (const std::string& text : texts) {
    if (!setting.is_text() && find_choice(setting, text)) continue;
    // A path may hold a comma.
    for (const std::string_view item : split(text, setting.path == PathRole::none ? "," : ""))
      parse(setting, item, values.emplace_back());
  }
}

Texts texts_of(const Setting& setting, const Setting::Choice& choice) {
  return {std::string(setting.choices[choice.get()])};
}

Texts texts_of(const Setting& /*setting*/, const auto* variable) {
  return print(*variable);
}

void assign_to(const Setting& setting, const Texts& texts, const Setting::Choice& choice) {
  std::string word(setting.choices.front());
  parse_all(setting, texts, word);
  choice.set(std::ranges::find(setting.choices, word) - setting.choices.begin());
}

template <class T>
void assign_to(const Setting& setting, const Texts& texts, T* variable) {
  T parsed{};
  parse_all(setting, texts, parsed);
  *variable = std::move(parsed);
}

std::string shell_word(const std::string& text) {
  const auto plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("+,-./:=@_").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, plain)) return text;
  const std::vector<std::string_view> pieces = split(text, "'");
  return "'" + join({pieces.begin(), pieces.end()}, "'\\''") + "'";
}

}  // namespace

bool Setting::is_text() const {
  return std::holds_alternative<Choice>(field) || std::holds_alternative<std::string*>(field) ||
         std::holds_alternative<Texts*>(field);
}

bool Setting::is_list() const {
  return std::holds_alternative<std::vector<double>*>(field) || std::holds_alternative<Texts*>(field);
}

bool Setting::is_path(std::string_view text) const {
  // A choice may take a figure, as in outline:0.12.
  return path != PathRole::none && !find_choice(*this, text.substr(0, text.find(':')));
}

std::string Setting::syntax() const {
  Texts forms(choices.begin(), choices.end());
  if (!value.empty()) forms.emplace(forms.begin(), value);
  return join(forms, "|");
}

Texts Setting::texts() const {
  const Texts held_texts = std::visit([&](const auto& held) { return texts_of(*this, held); }, field);
  return held_texts.empty() && automatic != nullptr && *automatic ? Texts{"auto"} : held_texts;
}

bool Setting::is_automatic() const {
  return automatic != nullptr && texts() == Texts{"auto"};
}

void Setting::assign(const Texts& texts) const {
  std::visit([&](const auto& held) { assign_to(*this, texts, held); }, field);
  if (automatic != nullptr) *automatic = !texts.empty() && find_choice(*this, texts.front());
}

const Setting* find_setting(const Settings& settings, std::string_view name) {
  const auto found = std::ranges::find(settings, name, &Setting::name);
  return found == settings.end() ? nullptr : &*found;
}

void add_group(Settings& settings, std::string_view group, Settings members) {
  for (Setting& member : members) {
    member.group = group;
    settings.push_back(std::move(member));
  }
}

std::string to_arguments(const Settings& settings, const Settings& defaults) {
  Texts words;
  for (const Setting& setting : settings) {
    Texts texts = setting.texts();
    if (texts == find_setting(defaults, setting.name)->texts()) continue;
    if (setting.is_list() && setting.path == PathRole::none) texts = {join(texts, ",")};
    for (std::string& text : texts) {
      if (setting.is_path(text) && text.starts_with('-')) text.insert(0, "./");
      if (!setting.positional) words.push_back(fmt::format("--{}", setting.name));
      if (!setting.is_flag()) words.push_back(shell_word(text));
    }
  }
  return join(words, " ");
}

}  // namespace photopeak
