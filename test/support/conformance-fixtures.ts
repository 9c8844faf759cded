// The suite's checks that cannot pass without its own fixtures: `<scenario> <check>`, and what it needs.

const BOTH_ERAS = {
  "json-schema-2020-12 json-schema-2020-12-tool-found": "the tool json_schema_2020_12_tool",
  "prompts-get-embedded-resource prompts-get-embedded-resource":
    "the prompt test_prompt_with_embedded_resource",
  "prompts-get-simple prompts-get-simple": "the prompt test_simple_prompt",
  "prompts-get-with-args prompts-get-with-args": "the prompt test_prompt_with_arguments",
  "prompts-get-with-image prompts-get-with-image": "the prompt test_prompt_with_image",
  "resources-read-binary resources-read-binary": "the resource test://static-binary",
  "resources-read-text resources-read-text": "the resource test://static-text",
  "resources-templates-read resources-templates-read": "the resource test://template/123/data",
  "tools-call-audio tools-call-audio": "the tool test_audio_content",
  "tools-call-embedded-resource tools-call-embedded-resource": "the tool test_embedded_resource",
  "tools-call-error tools-call-error": "the tool test_error_handling",
  "tools-call-image tools-call-image": "the tool test_image_content",
  "tools-call-mixed-content tools-call-mixed-content": "the tool test_multiple_content_types",
  "tools-call-simple-text tools-call-simple-text": "the tool test_simple_text",
  "tools-call-with-progress tools-call-with-progress": "the tool test_tool_with_progress",
};

export const NEEDS_FIXTURE = {
  "2025-11-25": {
    ...BOTH_ERAS,
    "elicitation-sep1034-defaults elicitation-sep1034-general":
      "the tool test_elicitation_sep1034_defaults",
    "elicitation-sep1330-enums elicitation-sep1330-general":
      "the tool test_elicitation_sep1330_enums",
    "resources-subscribe resources-subscribe": "the resource test://watched-resource",
    "resources-unsubscribe resources-unsubscribe": "the resource test://watched-resource",
    "tools-call-elicitation tools-call-elicitation": "the tool test_elicitation",
    "tools-call-sampling tools-call-sampling": "the tool test_sampling",
    "tools-call-with-logging tools-call-with-logging": "the tool test_tool_with_logging",
  },
  "2026-07-28": {
    ...BOTH_ERAS,
    "http-custom-header-server-validation sep-2243-server-no-xmcp-tool":
      "a tool with an x-mcp-header argument",
    "http-custom-header-server-validation sep-2243-server-decode-base64":
      "a tool with an x-mcp-header argument",
    "http-custom-header-server-validation sep-2243-server-validate-param-match":
      "a tool with an x-mcp-header argument",
    "http-custom-header-server-validation sep-2243-server-reject-invalid-param-chars":
      "a tool with an x-mcp-header argument",
    "http-custom-header-server-validation sep-2243-server-reject-param-mismatch":
      "a tool with an x-mcp-header argument",
    "input-required-result-basic-elicitation sep-2322-elicitation-incomplete":
      "the tool test_input_required_result_elicitation",
    "input-required-result-basic-list-roots sep-2322-list-roots-incomplete":
      "the tool test_input_required_result_list_roots",
    "input-required-result-basic-sampling sep-2322-sampling-incomplete":
      "the tool test_input_required_result_sampling",
    "input-required-result-capability-check sep-2322-respect-client-capabilities":
      "the tool test_input_required_result_capabilities",
    "input-required-result-ignore-extra-params sep-2322-ignore-unexpected-params":
      "the tool test_input_required_result_elicitation",
    "input-required-result-missing-input-response sep-2322-missing-response-rerequests":
      "the tool test_input_required_result_elicitation",
    "input-required-result-multi-round sep-2322-multi-round-r1":
      "the tool test_input_required_result_multi_round",
    "input-required-result-multiple-input-requests sep-2322-multiple-inputs-incomplete":
      "the tool test_input_required_result_multiple_inputs",
    "input-required-result-non-tool-request sep-2322-non-tool-incomplete":
      "the prompt test_input_required_result_prompt",
    "input-required-result-request-state sep-2322-request-state-incomplete":
      "the tool test_input_required_result_request_state",
    "input-required-result-result-type sep-2322-result-type-included":
      "the tool test_input_required_result_elicitation",
    "input-required-result-tampered-state sep-2322-reject-tampered-state":
      "the tool test_input_required_result_tampered_state",
    "server-stateless sep-2575-server-rejects-undeclared-capability":
      "the tool test_missing_capability",
    "server-stateless sep-2575-missing-capability-http-400": "the tool test_missing_capability",
    "server-stateless sep-2575-http-server-no-independent-requests-on-stream":
      "the tool test_streaming_elicitation",
    "server-stateless sep-2575-server-no-log-without-loglevel": "the tool test_logging_tool",
    "server-stateless sep-2575-server-sends-prompts-list-changed-on-subscription":
      "the tool test_trigger_prompt_change, and prompts that change",
    "server-stateless sep-2575-server-sends-tools-list-changed-on-subscription":
      "the tool test_trigger_tool_change",
  },
};
