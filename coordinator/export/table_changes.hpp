#pragma once

#include "coordinator/export/json.hpp"
#include "coordinator/import/harness/importer.hpp"

namespace trawl {

using TableChanges = std::vector<harness::TableChange>;

/// The entries to add and to delete, under their headings. Empty if there are none.
std::string changes_text(const TableChanges& to_add, const TableChanges& to_delete);

/// `{add: [{text, entry, where, function, cause}], delete: [{text, where}]}`.
Json changes_json(const TableChanges& to_add, const TableChanges& to_delete);

/// Comments out the entries that can go, and appends those that are missing to the table file, which it may
/// create. Returns the files that it wrote. Throws InputError or Failure.
std::vector<std::string> update_tables(const harness::Survey& survey);

}  // namespace trawl
