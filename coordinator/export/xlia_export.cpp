#include "coordinator/export/xlia_export.hpp"

#include <algorithm>
#include <utility>

#include "common/errors.hpp"
#include "coordinator/export/xlia/writer.hpp"
#include "coordinator/import/import.hpp"

namespace trawl {

std::string to_xlia(const Model& model) {
  // The pivot holds unbounded collections at their present capacity. Only the source has them whole.
  const auto grows = [](const Site& site) { return site.kind == SiteKind::outgrown; };
  if (model.language == "xlia" && std::ranges::any_of(model.sites, grows))
    return model.sources[FileId{0}].text;

  std::string text = xlia::Writer(model).system();
  const ImportOptions options{.path = "<export>", .language = "xlia"};
  Sources sources;
  sources.add(options.path, text);
  try {
    import_model(options, std::move(sources));
  } catch (const InputError& error) {
    throw InputError(model.name + ": error: cannot export as xLIA, since the text could not be read back:\n" +
                     error.what());
  }
  return text;
}

}  // namespace trawl
