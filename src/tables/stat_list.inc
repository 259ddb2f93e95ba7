/* Every statistic: its constant, name, severity, traits and meaning. stats.h and stats.c expand this list. */
/* clang-format off */

/* Damage to the bytes. */
HS_STAT(TRUNCATED_INPUT, "truncated_input",
        "data_loss", 0, "The input ends in the middle of a record.")
HS_STAT(DAMAGED_INPUT, "damaged_input",
        "data_loss", 0, "Stretches of the input were not readable as records and were skipped.")
HS_STAT(MALFORMED_MESSAGE, "malformed_message",
        "error", 0, "Messages inside a packet did not decode, and were skipped in part or whole.")
HS_STAT(TEXT_LINE_SKIPPED, "text_line_skipped",
        "data_loss", 0, "Lines of collapsed stacks or of a text heap profile could not be used.")
HS_STAT(INVALID_COMPRESSED_PACKET, "invalid_compressed_packet",
        "error", 0, "Compressed packets were corrupt, or held further compressed packets.")
HS_STAT(WRONG_CHECKSUM, "wrong_checksum",
        "data_loss", GLOBAL, "Compressed streams or archive members whose bytes do not fit their checksum.")
HS_STAT(ARCHIVE_MEMBER_SKIPPED, "archive_member_skipped",
        "data_loss", GLOBAL, "Members of an archive that may hold heap data and could not be read.")
HS_STAT(JFR_DATA_LOSS, "jfr_data_loss",
        "data_loss", 0, "Times that the JVM dropped events of a flight recording, because its buffers were full.")

/* Sequences and interning. */
HS_STAT(MEMORY_PACKET_SKIPPED, "memory_packet_skipped",
        "data_loss", ANALYSIS, "Packets of heap data dropped because the state they need was lost or never cleared.")
HS_STAT(INCREMENTAL_STATE_CLEARED_MISSING_SEQUENCE_ID, "incremental_state_cleared_missing_sequence_id",
        "error", ANALYSIS, "Packets cleared the state of no sequence.")
HS_STAT(PREVIOUS_PACKET_DROPPED_MISSING_SEQUENCE_ID, "previous_packet_dropped_missing_sequence_id",
        "error", ANALYSIS, "Packets reported a loss on no sequence.")
HS_STAT(TRACE_PACKET_DEFAULTS_MISSING_SEQUENCE_ID, "trace_packet_defaults_missing_sequence_id",
        "error", ANALYSIS, "Packets set the defaults of no sequence.")
HS_STAT(INTERNED_DATA_MISSING_SEQUENCE_ID, "interned_data_missing_sequence_id",
        "error", ANALYSIS, "Packets interned data on no sequence.")
HS_STAT(NEEDS_INCREMENTAL_STATE_MISSING_SEQUENCE_ID, "needs_incremental_state_missing_sequence_id",
        "error", ANALYSIS, "Packets needed the state of no sequence and were dropped.")
HS_STAT(PACKET_SKIPPED_SEQ_NEEDS_INCREMENTAL_STATE_INVALID, "packet_skipped_seq_needs_incremental_state_invalid",
        "notice", ANALYSIS, "Packets dropped because the state they need was lost.")
HS_STAT(INTERNED_DATA_SKIPPED_INCREMENTAL_STATE_INVALID, "interned_data_skipped_incremental_state_invalid",
        "notice", ANALYSIS, "Interned data dropped because earlier state was lost.")
HS_STAT(THREAD_DESCRIPTOR_SKIPPED_INCREMENTAL_STATE_INVALID, "thread_descriptor_skipped_incremental_state_invalid",
        "notice", ANALYSIS, "Thread descriptors dropped because earlier state was lost.")
HS_STAT(INTERNED_DATA_TOKENIZER_ERRORS, "interned_data_tokenizer_errors",
        "info", ANALYSIS, "Interned entries without an id, and look-ups that found none.")

/* Time. */
HS_STAT(INVALID_CLOCK_SNAPSHOTS, "invalid_clock_snapshots",
        "error", GLOBAL | ANALYSIS, "Clock snapshots that contradict themselves or earlier ones.")
HS_STAT(SORTER_PUSH_EVENT_OUT_OF_ORDER, "sorter_push_event_out_of_order",
        "error", GLOBAL, "Always 0: packets are never dropped for coming late.")
HS_STAT(TRACE_SORTER_NEGATIVE_TIMESTAMP_DROPPED, "trace_sorter_negative_timestamp_dropped",
        "error", GLOBAL, "Packets dropped because their time is negative.")
HS_STAT(CLOCK_SYNC_FAILURE_UNKNOWN_SOURCE_CLOCK, "clock_sync_failure_unknown_source_clock",
        "error", ANALYSIS, "Times on a clock that no snapshot lists.")
HS_STAT(CLOCK_SYNC_FAILURE_UNKNOWN_TARGET_CLOCK, "clock_sync_failure_unknown_target_clock",
        "error", ANALYSIS, "Times not converted because no snapshot lists the trace clock.")
HS_STAT(CLOCK_SYNC_FAILURE_NO_PATH, "clock_sync_failure_no_path",
        "error", ANALYSIS, "Times on a clock that no snapshots link to the trace clock.")
HS_STAT(CLOCK_SYNC_FAILURE_UNDEFERRABLE_PACKET_LOSS, "clock_sync_failure_undeferrable_packet_loss",
        "data_loss", ANALYSIS, "Packets dropped because their time could not be converted.")

/* Call stacks and names. */
HS_STAT(STACKPROFILE_INVALID_STRING_ID, "stackprofile_invalid_string_id",
        "error", 0, "Stacks that name a missing string.")
HS_STAT(STACKPROFILE_INVALID_MAPPING_ID, "stackprofile_invalid_mapping_id",
        "error", 0, "Stacks or symbols that name a missing or impossible mapping.")
HS_STAT(STACKPROFILE_INVALID_FRAME_ID, "stackprofile_invalid_frame_id",
        "error", 0, "Stacks or symbols that name a missing frame.")
HS_STAT(STACKPROFILE_INVALID_CALLSTACK_ID, "stackprofile_invalid_callstack_id",
        "error", 0, "Samples that name a missing stack.")
HS_STAT(STACKPROFILE_EMPTY_CALLSTACK, "stackprofile_empty_callstack",
        "error", 0, "Samples whose stack has no frames.")
HS_STAT(STACKPROFILE_PARSER_ERROR, "stackprofile_parser_error",
        "error", 0, "CPU samples dropped for want of a stack or a time.")
HS_STAT(SYMBOLIZATION_TMP_BUILD_ID_NOT_FOUND, "symbolization_tmp_build_id_not_found",
        "error", ANALYSIS, "Binaries in /data/local/tmp that have no build id to find symbols by.")
HS_STAT(DEOBFUSCATE_LOCATION_PARSE_ERROR, "deobfuscate_location_parse_error",
        "error", GLOBAL | ANALYSIS, "App paths from which no package name could be read.")
HS_STAT(DEOBFUSCATION_MAPPING_UNUSED, "deobfuscation_mapping_unused",
        "notice", GLOBAL | ANALYSIS, "Deobfuscation mappings that matched no class, field or frame.")

/* Heap profiles. */
HS_STAT(RECORDING_INCOMPLETE, "recording_incomplete",
        "data_loss", 0, "Processes or allocators that `heapsql record` could not follow; trace_warning names them.")
HS_STAT(HEAPPROFD_MISSING_PACKET, "heapprofd_missing_packet",
        "error", 0, "Gaps in the numbering of heap profile packets.")
HS_STAT(HEAPPROFD_NON_FINALIZED_PROFILE, "heapprofd_non_finalized_profile",
        "error", 0, "Heap profile dumps that lack their last packet; their samples are kept.")
HS_STAT(HEAPPROFD_BUFFER_CORRUPTED, "heapprofd_buffer_corrupted",
        "error", INDEXED, "The profiler's buffer was corrupt. By pid.")
HS_STAT(HEAPPROFD_HIT_GUARDRAIL, "heapprofd_hit_guardrail",
        "error", INDEXED, "The profiler stopped at its own CPU or memory limit. By pid.")
HS_STAT(HEAPPROFD_REJECTED_CONCURRENT, "heapprofd_rejected_concurrent",
        "error", INDEXED, "The process was already being profiled. By pid.")
HS_STAT(HEAPPROFD_CLIENT_ERROR, "heapprofd_client_error",
        "error", INDEXED, "The last error code from the profiled process. By pid.")
HS_STAT(HEAPPROFD_MALFORMED_PACKET, "heapprofd_malformed_packet",
        "error", INDEXED, "Samples dropped because a running total fell. By upid.")
HS_STAT(HEAPPROFD_BUFFER_OVERRAN, "heapprofd_buffer_overran",
        "data_loss", INDEXED, "The profile ended early because the profiler could not keep up. By pid.")
HS_STAT(HEAPPROFD_CLIENT_DISCONNECTED, "heapprofd_client_disconnected",
        "info", INDEXED, "The process left before the profile ended. By pid.")
HS_STAT(HEAPPROFD_SAMPLING_INTERVAL_ADJUSTED, "heapprofd_sampling_interval_adjusted",
        "info", INDEXED, "Bytes by which the sampling interval was raised. By pid.")
HS_STAT(HEAPPROFD_UNWIND_TIME_US, "heapprofd_unwind_time_us",
        "info", INDEXED, "Microseconds spent unwinding stacks. By pid.")
HS_STAT(HEAPPROFD_UNWIND_SAMPLES, "heapprofd_unwind_samples",
        "info", INDEXED, "Stacks unwound. By pid.")
HS_STAT(HEAPPROFD_CLIENT_SPINLOCK_BLOCKED, "heapprofd_client_spinlock_blocked",
        "info", INDEXED, "Microseconds that the process waited for the profiler. By pid.")
HS_STAT(HEAPPROFD_LAST_PROFILE_TIMESTAMP, "heapprofd_last_profile_timestamp",
        "info", INDEXED, "Time of the last heap profile packet. By pid.")

/* Heap graphs. */
HS_STAT(HEAP_GRAPH_NON_FINALIZED_GRAPH, "heap_graph_non_finalized_graph",
        "data_loss", GLOBAL, "A heap dump lacks its last packet, or was mixed with another.")
HS_STAT(HEAP_GRAPH_INVALID_STRING_ID, "heap_graph_invalid_string_id",
        "error", GLOBAL | INDEXED, "Classes whose location is missing. By upid.")
HS_STAT(HEAP_GRAPH_MALFORMED_PACKET, "heap_graph_malformed_packet",
        "error", GLOBAL | INDEXED, "Objects or classes that do not fit their description. By upid.")
HS_STAT(HEAP_GRAPH_MISSING_PACKET, "heap_graph_missing_packet",
        "error", GLOBAL | INDEXED, "Gaps in the numbering of a heap dump's packets. By upid.")
HS_STAT(HEAP_GRAPH_MISSING_OBJECTS, "heap_graph_missing_objects",
        "data_loss", GLOBAL | ANALYSIS | INDEXED, "Targets of references that a dump lacks, if many. By upid.")

/* HPROF files. */
HS_STAT(HPROF_HEADER_ERRORS, "hprof_header_errors",
        "error", ANALYSIS, "Further headers in an HPROF file that could not be read.")
HS_STAT(HPROF_CLASS_ERRORS, "hprof_class_errors",
        "error", ANALYSIS, "Classes that are missing, badly named, or their own superclass.")
HS_STAT(HPROF_FIELD_VALUE_ERRORS, "hprof_field_value_errors",
        "error", ANALYSIS, "Instances whose data is shorter or longer than their fields.")
HS_STAT(HPROF_REFERENCE_ERRORS, "hprof_reference_errors",
        "error", ANALYSIS, "Instances that lost references that way.")
HS_STAT(HPROF_PRIMITIVE_ARRAY_PARSING_ERRORS, "hprof_primitive_array_parsing_errors",
        "error", ANALYSIS, "Primitive arrays of an unknown type.")
HS_STAT(HPROF_STRIPPED_ARRAYS, "hprof_stripped_arrays",
        "data_loss", ANALYSIS, "Primitive arrays whose contents were left out.")
HS_STAT(HPROF_BLANKED_ARRAYS, "hprof_blanked_arrays",
        "data_loss", ANALYSIS, "Dumps in which the contents of arrays were overwritten.")
HS_STAT(HPROF_REDACTED, "hprof_redacted",
        "info", ANALYSIS, "Dumps that `heapsql redact` wrote.")
HS_STAT(HPROF_TRUNCATED_ARRAYS, "hprof_truncated_arrays",
        "data_loss", ANALYSIS, "Arrays that the JVM cut to fit a record.")
HS_STAT(HPROF_REPEATED_IDS, "hprof_repeated_ids",
        "data_loss", ANALYSIS, "Records that were skipped because a different one has their id.")
HS_STAT(HPROF_SEGMENT_LENGTH_ERRORS, "hprof_segment_length_errors",
        "error", ANALYSIS, "Heap segments whose length was never filled in; their records are kept.")
HS_STAT(HPROF_SEGMENT_OVERSHOOT_COUNTER, "hprof_segment_overshoot_counter",
        "info", ANALYSIS, "Records that run past the end of their segment.")
HS_STAT(HPROF_STRING_COUNTER, "hprof_string_counter",
        "info", ANALYSIS, "String records.")
HS_STAT(HPROF_CLASS_COUNTER, "hprof_class_counter",
        "info", ANALYSIS, "Class load records.")
HS_STAT(HPROF_HEAP_DUMP_COUNTER, "hprof_heap_dump_counter",
        "info", ANALYSIS, "Heap dump and segment records.")
HS_STAT(HPROF_INSTANCE_COUNTER, "hprof_instance_counter",
        "info", ANALYSIS, "Instance records.")
HS_STAT(HPROF_OBJECT_ARRAY_COUNTER, "hprof_object_array_counter",
        "info", ANALYSIS, "Object array records.")
HS_STAT(HPROF_PRIMITIVE_ARRAY_COUNTER, "hprof_primitive_array_counter",
        "info", ANALYSIS, "Primitive array records.")
HS_STAT(HPROF_ROOT_COUNTER, "hprof_root_counter",
        "info", ANALYSIS, "Root records.")
HS_STAT(HPROF_REFERENCE_COUNTER, "hprof_reference_counter",
        "info", ANALYSIS, "References read from HPROF files.")

/* Processes and CPU samples. */
HS_STAT(SMAPS_PARSER_ERRORS, "smaps_parser_errors",
        "error", 0, "Packed memory maps whose lists do not agree.")
HS_STAT(PACKAGES_LIST_HAS_PARSE_ERRORS, "packages_list_has_parse_errors",
        "error", 0, "The recorder could not parse part of the package list.")
HS_STAT(PACKAGES_LIST_HAS_READ_ERRORS, "packages_list_has_read_errors",
        "error", 0, "The recorder could not read the package list.")
HS_STAT(PROC_STAT_UNKNOWN_COUNTERS, "proc_stat_unknown_counters",
        "error", ANALYSIS, "Process counters of an unknown kind.")
HS_STAT(NAMESPACED_THREAD_MISSING_PROCESS, "namespaced_thread_missing_process",
        "error", ANALYSIS, "Threads in a pid namespace whose process was not described.")
HS_STAT(PERF_SAMPLES_SKIPPED, "perf_samples_skipped",
        "error", ANALYSIS, "CPU samples whose stack could not be read or unwound.")
HS_STAT(STREAMING_PROFILE_INVALID_TIMESTAMP, "streaming_profile_invalid_timestamp",
        "error", ANALYSIS, "CPU sample packets with a negative time.")
HS_STAT(PROCESS_TRACKER_PARENT_PID_CHANGED, "process_tracker_parent_pid_changed",
        "info", ANALYSIS, "Processes later listed with another parent.")
HS_STAT(PERF_SAMPLES_SKIPPED_DATALOSS, "perf_samples_skipped_dataloss",
        "data_loss", 0, "CPU samples without a stack because the unwinder's queue was full.")
HS_STAT(PERF_CPU_LOST_RECORDS, "perf_cpu_lost_records",
        "data_loss", INDEXED, "Records that the kernel dropped. By CPU.")
HS_STAT(PERF_GUARDRAIL_STOP_TS, "perf_guardrail_stop_ts",
        "data_loss", INDEXED, "When the CPU profiler stopped at its memory limit. By perf session.")
HS_STAT(PERF_PROCESS_SHARD_COUNT, "perf_process_shard_count",
        "info", INDEXED, "Groups into which processes were split for sampling. By perf session.")
HS_STAT(PERF_CHOSEN_PROCESS_SHARD, "perf_chosen_process_shard",
        "info", INDEXED, "The group of processes that was sampled. By perf session.")

/* The tracing service. */
HS_STAT(CONFIG_WRITE_INTO_FILE_NO_FLUSH, "config_write_into_file_no_flush",
        "error", 0, "The recording streamed to a file without periodic flushes.")
HS_STAT(FILTER_ERRORS, "filter_errors",
        "error", 0, "Packets that the trace filter could not parse.")
HS_STAT(CONFIG_WRITE_INTO_FILE_DISCARD, "config_write_into_file_discard",
        "data_loss", INDEXED, "The recording streamed to a file from a buffer that discards. By buffer.")
HS_STAT(TRACED_FLUSHES_FAILED, "traced_flushes_failed",
        "data_loss", 0, "Flushes that a producer did not answer in time.")
HS_STAT(TRACED_FINAL_FLUSH_FAILED, "traced_final_flush_failed",
        "data_loss", 0, "The last flush failed, so the end of the trace may be missing.")
HS_STAT(TRACED_PRODUCERS_CONNECTED, "traced_producers_connected",
        "info", 0, "Producers connected when the statistics were taken.")
HS_STAT(TRACED_PRODUCERS_SEEN, "traced_producers_seen",
        "info", 0, "Producers that ever connected.")
HS_STAT(TRACED_DATA_SOURCES_REGISTERED, "traced_data_sources_registered",
        "info", 0, "Data sources registered when the statistics were taken.")
HS_STAT(TRACED_DATA_SOURCES_SEEN, "traced_data_sources_seen",
        "info", 0, "Data sources that ever registered.")
HS_STAT(TRACED_TRACING_SESSIONS, "traced_tracing_sessions",
        "info", 0, "Recordings under way.")
HS_STAT(TRACED_TOTAL_BUFFERS, "traced_total_buffers",
        "info", 0, "Buffers of all recordings.")
HS_STAT(TRACED_CHUNKS_DISCARDED, "traced_chunks_discarded",
        "info", 0, "Chunks that the service refused.")
HS_STAT(TRACED_PATCHES_DISCARDED, "traced_patches_discarded",
        "info", 0, "Chunk patches that the service refused.")
HS_STAT(TRACED_FLUSHES_REQUESTED, "traced_flushes_requested",
        "info", 0, "Flushes asked for.")
HS_STAT(TRACED_FLUSHES_SUCCEEDED, "traced_flushes_succeeded",
        "info", 0, "Flushes completed.")
HS_STAT(TRACED_FINAL_FLUSH_SUCCEEDED, "traced_final_flush_succeeded",
        "info", 0, "The last flush completed.")
HS_STAT(TRACED_CLONE_STARTED_TIMESTAMP_NS, "traced_clone_started_timestamp_ns",
        "info", 0, "When copying of the recording began.")
HS_STAT(FILTER_INPUT_PACKETS, "filter_input_packets",
        "info", 0, "Packets given to the trace filter.")
HS_STAT(FILTER_INPUT_BYTES, "filter_input_bytes",
        "info", 0, "Bytes given to the trace filter.")
HS_STAT(FILTER_OUTPUT_BYTES, "filter_output_bytes",
        "info", 0, "Bytes that passed the trace filter.")
HS_STAT(FILTER_TIME_TAKEN_NS, "filter_time_taken_ns",
        "info", 0, "Time spent in the trace filter.")
HS_STAT(TRACED_BUF_BUFFER_SIZE, "traced_buf_buffer_size",
        "info", INDEXED, "Size in bytes. By buffer.")
HS_STAT(TRACED_BUF_BYTES_WRITTEN, "traced_buf_bytes_written",
        "info", INDEXED, "Bytes written. By buffer.")
HS_STAT(TRACED_BUF_BYTES_OVERWRITTEN, "traced_buf_bytes_overwritten",
        "info", INDEXED, "Bytes overwritten before they were read. By buffer.")
HS_STAT(TRACED_BUF_BYTES_READ, "traced_buf_bytes_read",
        "info", INDEXED, "Bytes read. By buffer.")
HS_STAT(TRACED_BUF_BYTES_FILTERED_OUT, "traced_buf_bytes_filtered_out",
        "info", INDEXED, "Bytes that the trace filter removed. By buffer.")
HS_STAT(TRACED_BUF_PADDING_BYTES_WRITTEN, "traced_buf_padding_bytes_written",
        "info", INDEXED, "Padding bytes written. By buffer.")
HS_STAT(TRACED_BUF_PADDING_BYTES_CLEARED, "traced_buf_padding_bytes_cleared",
        "info", INDEXED, "Padding bytes reclaimed. By buffer.")
HS_STAT(TRACED_BUF_CHUNKS_WRITTEN, "traced_buf_chunks_written",
        "info", INDEXED, "Chunks written. By buffer.")
HS_STAT(TRACED_BUF_CHUNKS_REWRITTEN, "traced_buf_chunks_rewritten",
        "info", INDEXED, "Chunks written a second time. By buffer.")
HS_STAT(TRACED_BUF_CHUNKS_OVERWRITTEN, "traced_buf_chunks_overwritten",
        "info", INDEXED, "Chunks overwritten before they were read. By buffer.")
HS_STAT(TRACED_BUF_CHUNKS_DISCARDED, "traced_buf_chunks_discarded",
        "info", INDEXED, "Chunks refused for lack of room. By buffer.")
HS_STAT(TRACED_BUF_CHUNKS_READ, "traced_buf_chunks_read",
        "info", INDEXED, "Chunks read. By buffer.")
HS_STAT(TRACED_BUF_CHUNKS_RELOCATED, "traced_buf_chunks_relocated",
        "info", INDEXED, "Chunks moved. By buffer.")
HS_STAT(TRACED_BUF_CHUNKS_COMMITTED_OUT_OF_ORDER, "traced_buf_chunks_committed_out_of_order",
        "info", INDEXED, "Chunks that came out of order. By buffer.")
HS_STAT(TRACED_BUF_WRITE_WRAP_COUNT, "traced_buf_write_wrap_count",
        "info", INDEXED, "Times that writing wrapped around. By buffer.")
HS_STAT(TRACED_BUF_PATCHES_SUCCEEDED, "traced_buf_patches_succeeded",
        "info", INDEXED, "Chunk patches applied. By buffer.")
HS_STAT(TRACED_BUF_READAHEADS_SUCCEEDED, "traced_buf_readaheads_succeeded",
        "info", INDEXED, "Split packets put together. By buffer.")
HS_STAT(TRACED_BUF_READAHEADS_FAILED, "traced_buf_readaheads_failed",
        "info", INDEXED, "Split packets not yet whole when read. By buffer.")
HS_STAT(TRACED_BUF_CLONE_DONE_TIMESTAMP_NS, "traced_buf_clone_done_timestamp_ns",
        "info", INDEXED, "When copying ended. By buffer.")
HS_STAT(TRACED_BUF_ABI_VIOLATIONS, "traced_buf_abi_violations",
        "data_loss", INDEXED, "Malformed chunks from producers. By buffer.")
HS_STAT(TRACED_BUF_PATCHES_FAILED, "traced_buf_patches_failed",
        "data_loss", INDEXED, "Chunk patches that came too late. By buffer.")
HS_STAT(TRACED_BUF_TRACE_WRITER_PACKET_LOSS, "traced_buf_trace_writer_packet_loss",
        "data_loss", INDEXED, "Times that a producer dropped packets. By buffer.")
HS_STAT(TRACED_BUF_SEQUENCE_PACKET_LOSS, "traced_buf_sequence_packet_loss",
        "data_loss", ANALYSIS | INDEXED, "Packets that follow a loss. By buffer.")
HS_STAT(TRACED_BUF_INCREMENTAL_SEQUENCES_DROPPED, "traced_buf_incremental_sequences_dropped",
        "data_loss", ANALYSIS | INDEXED, "Sequences lost whole for want of their state. By buffer.")
HS_STAT(TRACED_BUF_DATA_LOSS_READ_GAP, "traced_buf_data_loss_read_gap",
        "data_loss", ANALYSIS | INDEXED, "Losses from a gap between chunks. By buffer.")
HS_STAT(TRACED_BUF_DATA_LOSS_CHUNK_CORRUPTED, "traced_buf_data_loss_chunk_corrupted",
        "data_loss", ANALYSIS | INDEXED, "Losses from a corrupt chunk. By buffer.")
HS_STAT(TRACED_BUF_DATA_LOSS_ORPHAN_CONTINUATION, "traced_buf_data_loss_orphan_continuation",
        "data_loss", ANALYSIS | INDEXED, "Losses from a packet without its start. By buffer.")
HS_STAT(TRACED_BUF_DATA_LOSS_REASSEMBLY_GAP, "traced_buf_data_loss_reassembly_gap",
        "data_loss", ANALYSIS | INDEXED, "Losses from a packet without its middle. By buffer.")
HS_STAT(TRACED_BUF_DATA_LOSS_REASSEMBLY_BROKEN_CHAIN, "traced_buf_data_loss_reassembly_broken_chain",
        "data_loss", ANALYSIS | INDEXED, "Losses from packet parts that do not join. By buffer.")
HS_STAT(TRACED_BUF_DATA_LOSS_OVERWRITE, "traced_buf_data_loss_overwrite",
        "data_loss", ANALYSIS | INDEXED, "Losses from overwriting. By buffer.")
HS_STAT(TRACED_BUF_DATA_LOSS_WRITER_ABORT, "traced_buf_data_loss_writer_abort",
        "data_loss", ANALYSIS | INDEXED, "Losses from a producer giving up a packet. By buffer.")
HS_STAT(TRACED_BUF_DATA_LOSS_SMB_FULL, "traced_buf_data_loss_smb_full",
        "data_loss", ANALYSIS | INDEXED, "Losses from a full shared buffer. By buffer.")
