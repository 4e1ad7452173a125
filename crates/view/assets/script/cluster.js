const clusterCard = () => null;
