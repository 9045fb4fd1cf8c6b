/* The suite that runs on each back end. */
#pragma once

/* test_requests.c */
void test_each_role_writes_its_own_part_and_both_outlast_the_server(void);
void test_F34_a_row_is_live_once_and_an_older_holder_cannot_write(void);
void test_identifiers_are_unique_and_follow_their_property(void);
void test_rows_are_found_by_name_by_index_and_at_start(void);
void test_joined_requests_are_stored_together_or_not_at_all(void);
void test_a_malformed_request_is_refused_and_blocks_nothing(void);
void test_accounts_tokens_and_blobs(void);
void test_two_servers_share_neither_a_folder_nor_a_database(void);

/* test_migration.c */
void test_F35_a_new_property_has_its_default_and_old_values_stay(void);
void test_properties_are_reordered_widened_moved_and_renamed(void);
void test_a_removed_property_returns_with_its_data(void);
void test_fields_inside_arrays_migrate_and_return(void);
void test_a_change_that_would_lose_data_is_refused_and_changes_nothing(void);
void test_a_new_index_covers_old_rows_and_a_removed_type_keeps_them(void);

/* test_failures.c */
void test_an_outage_is_reported_and_retried_and_loses_nothing(void);
void test_a_commit_whose_outcome_is_unknown_applies_once(void);
void test_a_server_that_was_superseded_cannot_write(void);

/* test_members.c */
void test_the_journal_passes_from_heir_to_heir_with_rows_that_came_late(void);
void test_a_claim_follows_its_entity_and_outlasts_its_holder(void);
void test_members_that_write_one_row_at_once_lose_neither_part(void);
void test_a_dismissed_member_cannot_write(void);
void test_a_stuck_commit_holds_up_neither_its_lease_nor_its_dismissal(void);
void test_a_verdict_fails_on_an_old_plan_or_after_a_renewal(void);
void test_a_misfit_is_refused_while_the_cluster_lives(void);

/* test_transfer.c */
void test_a_backup_of_a_running_store_restores_it(void);
void test_a_fixture_of_each_format_opens(void);
void test_a_newer_format_is_refused(void);
