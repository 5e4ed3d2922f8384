#pragma once

#include <QIcon>

namespace photopeak::gui {

enum class Icon : unsigned char {
  file,
  folder,
  save,
  play,
  pause,
  stop,
  live,
  keep,
  cursor,
  pan,
  move_ct,
  move_region,
  sphere,
  ellipsoid,
  threshold,
  grown,
  profile,
  fit,
  close,
  logo
};

/// Drawn when it is needed, so that it is sharp at any scale and follows the theme.
QIcon icon(Icon which);

}  // namespace photopeak::gui
