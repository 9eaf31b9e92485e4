from tests.support.server import call


def test_piped_input_and_the_question_reach_the_model(cc, server):
    server.script("The semicolon is missing.")
    result = cc("ask", "why", stdin="a.c:1: error: expected ';'\n")
    assert (result.code, result.out, result.err) == (0, "The semicolon is missing.\n", "")
    assert "expected ';'" in server.requests[0].text


def test_a_lead_in_to_a_call_stays_off_stdout(cc, server, project):
    (project / "a.txt").write_text("hello\n")
    server.script(call("read_file", lead_in="Let me look.", path="a.txt"), "It says hello.")
    result = cc("ask", "what is in it")
    assert (result.code, result.out) == (0, "It says hello.\n")
    assert result.err == "Let me look.\ncc: > read_file a.txt\n"
    assert server.requests[1].tool_results == ["1\thello"]
