import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** usage: Words ROUNDS. Makes up words, counts them and ranks them, 20 calls deep. */
public class Words {
    static int rank(int depth) {
        if (depth > 0)
            return rank(depth - 1) + 1;
        Map<String, Integer> counts = new HashMap<>();
        for (int i = 0, state = 1; i < 50000; i++) {
            state = (state * 75 + 74) % 65537;
            counts.merge("word" + state % 5003, 1, Integer::sum);
        }
        List<String> words = new ArrayList<>(counts.keySet());
        words.sort((a, b) -> counts.get(b) - counts.get(a));
        return words.get(0).length();
    }

    public static void main(String[] arguments) {
        for (int round = Integer.parseInt(arguments[0]); round > 0; round--)
            System.out.println(rank(20));
    }
}
