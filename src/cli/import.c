#include "bench/import.h"

#include "base/i18n.h"
#include "base/text.h"
#include "cli/output.h"
#include "cli/setup.h"
#include "report/document.h"

static void write_receipt(const json_t *receipt)
{
	const json_t *entry;
	size_t i;

	json_array_foreach(json_at(receipt, "runs"), i, entry) {
		long long id = json_integer_value(json_at(entry, "id"));
		const char *kind = TEXT_SAFE(json_text_at(entry, "kind")),
			   *title = json_text_at(entry, "title");

		if (json_is_true(json_at(entry, "added")))
			printf(_("Imported as run %lld: %s, %s\n"), id, kind, title);
		else
			printf(_("Already there as run %lld: %s, %s\n"), id, kind, title);
	}
	json_array_foreach(json_at(receipt, "profiles"), i, entry)
		printf(_("New profile: %s\n"), TEXT_SAFE(json_string_value(entry)));
}

int command_import(struct call *call)
{
	struct shelf shelf = { 0 };
	struct intake_setup setup;
	struct profile profile;
	json_t *receipt = NULL;
	int status = setup_intake(call, &profile, &setup);

	for (int i = 0; i < call->argument_count && status == 0; i++)
		status = shelf_add_file(&shelf, call->arguments[i], &setup, &call->error);
	if (status == 0)
		status = import_shelf(&shelf, call->request, &receipt, &call->error);
	if (status == 0 && OPTION_GIVEN(call->options, JSON)) {
		json_t *whole = json_pack("{si}", "schema", DOCUMENT_SCHEMA);

		json_object_update(whole, receipt);
		json_print(stdout, whole);
		json_decref(whole);
	} else if (status == 0) {
		write_receipt(receipt);
	}
	for (size_t i = 0; i < shelf.count && status == 0; i++)
		output_file_warnings(reel_document(shelf.reels[i]));
	json_decref(receipt);
	shelf_release(&shelf);
	return status;
}
