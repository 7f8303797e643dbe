from kombu import Connection

from mir_web.jobs.file_transport import Transport


def test_a_message_left_empty_by_a_killed_writer_is_passed_over(tmp_path):
    (tmp_path / "0_torn.mining.msg").touch()
    options = {"data_folder_in": str(tmp_path), "data_folder_out": str(tmp_path), "polling_interval": 0.01}
    with Connection(transport=Transport, transport_options=options) as connection:
        queue = connection.SimpleQueue("mining")
        queue.put("wake")
        assert queue.get(timeout=30).payload == "wake"
