import org.apache.pulsar.common.api.proto.BrokerEntryMetadata;
import org.apache.pulsar.common.intercept.BrokerEntryMetadataInterceptor;

/** A regression of known size and place, which a broker runs for each entry. */
public class Planted implements BrokerEntryMetadataInterceptor {
    static final int MULTIPLICATIONS = Integer.getInteger("planted.multiplications", 0);

    long state = 3;

    @Override
    public BrokerEntryMetadata intercept(BrokerEntryMetadata metadata) {
        long value = state;
        for (int i = 0; i < MULTIPLICATIONS; i++) {
            value = value * value + i;
        }
        state = value;
        return metadata;
    }

    @Override
    public BrokerEntryMetadata interceptWithNumberOfMessages(BrokerEntryMetadata metadata, int count) {
        return metadata;
    }
}
