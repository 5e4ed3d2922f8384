#include "gui/widgets/icons.hpp"

#include <QGuiApplication>
#include <QIconEngine>
#include <QPainter>
#include <QPalette>
#include <cmath>

namespace photopeak::gui {
namespace {

/// An energy spectrum: scatter, then the photopeak.
void draw_logo(QPainter& painter) {
  painter.setPen(Qt::NoPen);
  painter.setBrush(QColor(0x1b0c42));
  painter.drawRoundedRect(QRectF(0, 0, 16, 16), 3.5, 3.5);
  QPolygonF spectrum;
  for (int step = 0; step <= 60; ++step) {
    const double x = 2 + step / 5.0;
    const auto bell = [x](double centre, double width) {
      return std::exp(-std::pow((x - centre) / width, 2));
    };
    spectrum << QPointF(x, 12.8 - 2.6 * bell(4.8, 2.2) - 9.4 * bell(10.2, 1.5));
  }
  painter.setPen(QPen(QColor(0xfb9a06), 1.1, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
  painter.drawPolyline(spectrum);
}

/// On a square of 16.
void draw(QPainter& painter, Icon which) {
  const auto lines = [&](std::initializer_list<QPointF> points) { painter.drawPolyline(QPolygonF(points)); };
  const auto solid = [&](std::initializer_list<QPointF> points) {
    painter.setBrush(painter.pen().color());
    painter.drawPolygon(QPolygonF(points));
  };
  const auto four_ways = [&](std::initializer_list<QPointF> points) {
    for (int turn = 0; turn < 4; ++turn) {
      lines(points);
      painter.translate(16, 0);
      painter.rotate(90);
    }
  };
  switch (which) {
    case Icon::file:
      return lines({{9, 1.5}, {3.5, 1.5}, {3.5, 14.5}, {12.5, 14.5}, {12.5, 5}, {9, 1.5}, {9, 5}, {12.5, 5}});
    case Icon::folder:
      return lines({{1.5, 3.5}, {6, 3.5}, {7.5, 5.5}, {14.5, 5.5}, {14.5, 13.5}, {1.5, 13.5}, {1.5, 3.5}});
    case Icon::save:
      lines({{2.5, 10}, {2.5, 13.5}, {13.5, 13.5}, {13.5, 10}});
      return lines({{8, 2}, {8, 10}, {5, 7}, {8, 10}, {11, 7}});
    case Icon::play:
      return solid({{4.5, 3}, {13, 8}, {4.5, 13}});
    case Icon::pause:
      solid({{4.5, 3.5}, {6, 3.5}, {6, 12.5}, {4.5, 12.5}});
      return solid({{10, 3.5}, {11.5, 3.5}, {11.5, 12.5}, {10, 12.5}});
    case Icon::stop:
      return solid({{4, 4}, {12, 4}, {12, 12}, {4, 12}});
    case Icon::live:
      return lines({{9.5, 1.5}, {3.5, 9}, {7.5, 9}, {6.5, 14.5}, {12.5, 7}, {8.5, 7}, {9.5, 1.5}});
    case Icon::keep:
      painter.drawRect(QRectF(1.5, 3.5, 13, 9));
      return solid({{8.5, 3.5}, {14.5, 3.5}, {14.5, 12.5}, {8.5, 12.5}});
    case Icon::cursor:
      return four_ways({{8, 1.5}, {8, 5.5}});
    case Icon::pan:
      return four_ways({{8, 8}, {8, 1.5}, {6.2, 3.3}, {8, 1.5}, {9.8, 3.3}});
    case Icon::move_ct:
      painter.drawRect(QRectF(1.5, 1.5, 9, 9));
      return lines({{13, 5.5}, {14.5, 5.5}, {14.5, 14.5}, {5.5, 14.5}, {5.5, 13}});
    case Icon::move_region:
      painter.drawEllipse(QPointF(6, 6), 4.5, 4.5);
      return lines({{6, 6}, {14, 14}, {10, 14}, {14, 14}, {14, 10}});
    case Icon::ellipsoid:
      return painter.drawEllipse(QPointF(8, 8), 7, 4);
    case Icon::grown:
      four_ways({{8, 1}, {8, 3}});
      return solid({{6, 6}, {9, 5.5}, {10.5, 8.5}, {8.5, 10.5}, {5.5, 9}});
    case Icon::sphere:
      return painter.drawEllipse(QPointF(8, 8), 6, 6);
    case Icon::threshold:
      painter.drawEllipse(QPointF(8, 8), 6, 6);
      return solid({{6, 6}, {9, 5.5}, {10.5, 8.5}, {8.5, 10.5}, {5.5, 9}});
    case Icon::profile:
      return lines({{1.5, 12.5}, {4, 12}, {6.5, 3}, {9, 10}, {11, 7.5}, {14.5, 12.5}});
    case Icon::fit:
      return four_ways({{2.5, 6}, {2.5, 2.5}, {6, 2.5}});
    case Icon::close:
      return four_ways({{8, 8}, {4, 4}});
    case Icon::logo:
      return draw_logo(painter);
  }
}

class Engine : public QIconEngine {
 public:
  explicit Engine(Icon which) : which_(which) {}

  void paint(QPainter* painter, const QRect& box, QIcon::Mode mode, QIcon::State /*state*/) override {
    const auto group = mode == QIcon::Disabled ? QPalette::Disabled : QPalette::Active;
    painter->save();
    painter->setRenderHint(QPainter::Antialiasing);
    painter->translate(box.topLeft());
    painter->scale(box.width() / 16.0, box.height() / 16.0);
    painter->setPen(QPen(QGuiApplication::palette().brush(group, QPalette::ButtonText), 1.3, Qt::SolidLine,
                         Qt::RoundCap, Qt::RoundJoin));
    draw(*painter, which_);
    painter->restore();
  }

  QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override {
    QPixmap picture(size);
    picture.fill(Qt::transparent);
    QPainter painter(&picture);
    paint(&painter, picture.rect(), mode, state);
    return picture;
  }

  [[nodiscard]] QIconEngine* clone() const override { return new Engine(which_); }

 private:
  Icon which_;
};

}  // namespace

QIcon icon(Icon which) {
  return QIcon(new Engine(which));
}

}  // namespace photopeak::gui
