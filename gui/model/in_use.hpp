#pragma once

#include <map>
#include <string>

namespace photopeak::gui {

class Session;

/// By a setting's name: what it has come to, for one that is unset or "auto".
using InUse = std::map<std::string, std::string, std::less<>>;

InUse values_in_use(const Session& session);

}  // namespace photopeak::gui
