package peer;

import java.util.ArrayList;
import java.util.List;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.json.JsonFactory;

/** A two-team event as `teamskill generate` writes it. One instance is reused for every record. */
final class Match {
  static final class Team {
    final List<String> players = new ArrayList<>();
    int rank;
  }

  private static final JsonFactory JSON = new JsonFactory();

  final Team[] teams = {new Team(), new Team()};
  String id;
  String time;

  void read(byte[] event) {
    try (JsonParser parser = JSON.createParser(ObjectReadContext.empty(), event)) {
      parser.nextToken();
      for (String field; (field = parser.nextName()) != null; ) {
        parser.nextToken();
        switch (field) {
          case "id" -> id = parser.getString();
          case "time" -> time = parser.getString();
          case "teams" -> {
            for (int team = 0; parser.nextToken() != JsonToken.END_ARRAY; team++) {
              readTeam(parser, teams[team]);
            }
          }
          default -> parser.skipChildren();
        }
      }
    }
  }

  private static void readTeam(JsonParser parser, Team team) {
    team.players.clear();
    for (String field; (field = parser.nextName()) != null; ) {
      parser.nextToken();
      switch (field) {
        case "rank" -> team.rank = parser.getIntValue();
        case "players" -> {
          for (String name; (name = parser.nextStringValue()) != null; ) {
            team.players.add(name);
          }
        }
        default -> parser.skipChildren();
      }
    }
  }
}
