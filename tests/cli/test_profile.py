def test_create_set_rename_and_delete_keep_the_comments(mousebench):
    mousebench.write(mousebench.config, "# my mice\n")
    mousebench("profile", "create", "Viper", "id=1532:0091", "dpi=800")
    mousebench.config.write_text(mousebench.config.read_text().replace("dpi = 800", "dpi = 800 ; measured"))
    mousebench("profile", "set", "viper", "dpi=1600", "notes=a; b # c")
    mousebench("profile", "rename", "Viper", "Desk")
    assert mousebench.json("profile")["profiles"] == [
        {"name": "Desk", "id": "1532:0091", "dpi": 1600, "notes": "a; b # c"}]
    assert "; measured" in mousebench.config.read_text()
    assert "1600" in mousebench("profile", "show", "Desk").stdout
    assert mousebench("profile", "list").stdout == "1532:0091  Desk\n"
    mousebench("profile", "delete", "Desk")
    assert mousebench.json("profile", "list")["profiles"] == []
    assert "# my mice" in mousebench.config.read_text()


def test_a_run_records_its_profile_with_settings_over_it(mousebench):
    mousebench.write(mousebench.config, "[device Desk]\nid = 1532:0091\ndpi = 800\nexpected_hz = 500\n")
    result = mousebench.json("rate", "--demo", "-t", "3s", "--profile", "desk", "--set", "dpi=400")
    assert (result["profile"], result["settings"]["dpi"], result["rate"]["nominal_hz"]) == ("Desk", 400, 500)
    assert "'Attic'" in mousebench("rate", "--demo", "--profile", "Attic", status=1).stderr


def test_a_bad_line_is_named_and_the_file_left_alone(mousebench):
    text = "[device Desk]\n\ndpi = many\n"
    mousebench.write(mousebench.config, text)
    for command in (["rate", "--demo"], ["profile", "create", "New", "id=0001:0002"]):
        message = mousebench(*command, status=1).stderr
        assert str(mousebench.config) in message and "3" in message.replace(str(mousebench.config), "")
    assert mousebench.config.read_text() == text
