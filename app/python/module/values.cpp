#include "app/python/module/values.hpp"

#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>

#include <memory>

#include "app/settings/flags.hpp"

namespace photopeak::python {

nb::object to_numpy(std::vector<float> values, const std::vector<std::size_t>& shape) {
  auto held = std::make_unique<std::vector<float>>(std::move(values));
  const nb::capsule owner(held.get(),
                          [](void* dropped) noexcept { delete static_cast<std::vector<float>*>(dropped); });
  return nb::ndarray<nb::numpy, float>(held.release()->data(), shape.size(), shape.data(), owner).cast();
}

nb::object to_python(std::string_view text) {
  return nb::bytes(text.data(), text.size()).attr("decode")("utf-8", "replace");
}

nb::list to_python(const Findings& findings) {
  nb::list items;
  for (const Finding& finding : findings) {
    items.append(nb::make_tuple(to_python(finding.kind_name()), to_python(finding.heading()),
                                to_python(with_flags(finding.text))));
  }
  return items;
}

nb::tuple to_python(const IterationRecord& record) {
  return nb::make_tuple(record.log_likelihood, record.relative_change, record.seconds);
}

nb::list to_python(const Table& table) {
  nb::list rows;
  for (const std::vector<Table::Cell>& cells : table.rows) {
    const nb::dict row;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const auto* text = std::get_if<std::string>(&cells[i]);
      row[table.columns[i].c_str()] = text != nullptr ? to_python(*text) : nb::cast(cells[i]);
    }
    rows.append(row);
  }
  return rows;
}

}  // namespace photopeak::python
